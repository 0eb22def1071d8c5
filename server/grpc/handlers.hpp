// Building blocks for the handlers of every service.
#pragma once

#include "grpc/outcome_codec.hpp"
#include "grpc/request_parser.hpp"
#include "grpc/services.hpp"
#include "grpc/write_codec.hpp"

namespace orrery::server {

/// A method whose request `decode` turns into a job, on the intake thread.
template <class Message>
Method method(std::string name, Dispatcher::Job (*decode)(Message&, const DecodeContext&),
              CallType type = CallType::unary) {
  return {std::move(name), type, [decode](const std::string& bytes, const DecodeContext& context) {
            Message request;
            parse_request(bytes, request, context.limits);
            return decode(request, context);
          }};
}

/// The decoder of a request that has no fields.
template <class Message, void (&handle)(Node&, const Responder&)>
Dispatcher::Job no_fields(Message& /*request*/, const DecodeContext& /*context*/) {
  return handle;
}

/// Replies with the stamp, and whatever `fill(Response&)` adds on the output thread.
template <class Response, class Fill>
void reply_stamped(const Responder& out, const Stamp& stamp, Fill fill,
                   Responder::Refusable refusable = Responder::Refusable::yes) {
  auto encode = [stamp, fill = std::move(fill), refusable] {
    Response response;
    encode_stamp(stamp, *response.mutable_stamp());
    fill(response);
    return encode_response(response, refusable == Responder::Refusable::yes
                                         ? "the response"
                                         : "the response to this write, which was applied,");
  };
  out.reply(std::move(encode), refusable);
}

/// Answers with the stamp alone.
template <class Response>
Node::Done stamp_reply(const Responder& out) {
  return [out](const Status& status, const Stamp& stamp) {
    status.ok() ? reply_stamped<Response>(out, stamp, [](Response&) {}) : out.fail(status);
  };
}

template <class Message, class Response>
Dispatcher::Job write_job(Message& request, const DecodeContext& context) {
  return [write = decode_write(request, context)](Node& node, const Responder& out) {
    // A write cannot be undone, so the budget for its response is checked before it is applied.
    const std::size_t bytes = min_response_bytes(write);
    if (bytes > call_bytes) node.responses().require_room(bytes);
    node.write(write, [out](const Status& status, const std::shared_ptr<const Outcome>& outcome) {
      if (!status.ok()) return out.fail(status);
      const auto fill = [outcome](Response& response) {
        if constexpr (requires { encode_outcome(*outcome, response); }) {
          encode_outcome(*outcome, response);
        }
      };
      reply_stamped<Response>(out, outcome->stamp, fill, Responder::Refusable::no);
    });
  };
}

}  // namespace orrery::server
