#include "grpc/handlers.hpp"
#include "grpc/observe_source.hpp"
#include "grpc/query_source.hpp"
#include "grpc/read_codec.hpp"
#include "grpc/schema_codec.hpp"
#include "grpc/watch_source.hpp"

namespace orrery::server {
namespace {

void describe(Node& node, const Responder& out) {
  out.reply([catalog = node.state().catalog()] {
    return encode_response(encode_catalog(*catalog), "the description");
  });
}

Dispatcher::Job get_job(v1::GetRequest& request, const DecodeContext& context) {
  const auto read = std::make_shared<const GetRead>(decode_get(request, context));
  return [read](Node& node, const Responder& out) {
    auto copy = capture_get(node.read_context(out.rerun()), read);
    if (!copy) return;
    out.reply_from_copy(copy->bytes, [stamp = node.state().stamp(), make = std::move(copy->make)] {
      v1::GetResponse response;
      encode_stamp(stamp, *response.mutable_stamp());
      encode_get(make(), response);
      return encode_response(response, "the response");
    });
  };
}

Dispatcher::Job query_job(v1::QueryRequest& request, const DecodeContext& context) {
  const auto read = std::make_shared<const QueryRead>(decode_query(request, context));
  return [read](Node& node, const Responder& out) {
    if (auto answer = capture_query(node.read_context(out.rerun()), read)) {
      out.stream(std::make_shared<QuerySource>(node.state().stamp(), std::move(*answer)));
    }
  };
}

Dispatcher::Job observe_job(v1::ObserveRequest& request, const DecodeContext& context) {
  const auto after =
      request.has_after() ? std::optional(decode_stamp(request.after())) : std::nullopt;
  return [filter = decode_filter(request, context), after,
          include_existing = request.include_existing()](Node& node, const Responder& out) {
    std::optional<ExistingCopy> existing;
    if (include_existing) {
      existing = capture_existing(node.read_context(out.rerun()), filter);
      if (!existing) return;
    }
    auto subscription = node.subscribe(filter, after);
    const auto source = std::make_shared<ObserveSource>(
        std::move(subscription), std::move(existing), after.value_or(node.state().stamp()),
        node.change_feed(), node.metrics());
    node.when_durable([out, source](const Status& status, const Stamp&) {
      status.ok() ? out.stream(source) : out.fail(status);
    });
  };
}

Dispatcher::Job watch_job(v1::WatchRequest& request, const DecodeContext& context) {
  return [changes = decode_view_changes(request, context)](Node& node, const Responder& out) {
    if (auto queue = node.watchers().apply(out.call(), changes)) {
      out.stream(std::make_shared<WatchSource>(std::move(queue), out.encoders().bulk,
                                               node.responses(), node.metrics()));
    }
  };
}

}  // namespace

std::vector<Method> world_methods() {
  return {
      method("Describe", no_fields<v1::DescribeRequest, describe>),
      method("Spawn", write_job<v1::SpawnRequest, v1::SpawnResponse>),
      method("Despawn", write_job<v1::DespawnRequest, v1::DespawnResponse>),
      method("Update", write_job<v1::UpdateRequest, v1::UpdateResponse>),
      method("Get", get_job),
      method("Query", query_job, CallType::server_stream),
      method("Emit", write_job<v1::EmitRequest, v1::EmitResponse>),
      method("Observe", observe_job, CallType::server_stream),
      method("Watch", watch_job, CallType::bidirectional),
  };
}

}  // namespace orrery::server
