#pragma once

#include <orrery/v1/control.pb.h>
#include <orrery/v1/world.pb.h>

#include "grpc/decode_context.hpp"
#include "grpc/emit_codec.hpp"
#include "grpc/message_codec.hpp"
#include "state/write.hpp"

namespace orrery::server {

SpawnWrite decode_action(const v1::SpawnRequest& request, const DecodeContext& context);
DespawnWrite decode_action(const v1::DespawnRequest& request, const DecodeContext& context);
UpdateWrite decode_action(const v1::UpdateRequest& request, const DecodeContext& context);
Schema decode_action(const v1::DefineTypeRequest& request, const DecodeContext& context);
EnableSystemWrite decode_action(const v1::SetSystemEnabledRequest& request,
                                const DecodeContext& context);
AllowInputWrite decode_action(const v1::AllowInputRequest& request, const DecodeContext& context);
PushAssetWrite decode_action(const v1::PushAssetRequest& request, const DecodeContext& context);
CancelTimerWrite decode_action(const v1::CancelTimerRequest& request, const DecodeContext& context);

/// The requests that are writes, in the order of Request::Method.
using WriteRequests =
    std::variant<v1::SpawnRequest, v1::DespawnRequest, v1::UpdateRequest, v1::EmitRequest,
                 v1::DefineTypeRequest, v1::SetSystemEnabledRequest, v1::AllowInputRequest,
                 v1::PushAssetRequest, v1::CancelTimerRequest>;

/// Takes the options out of the request: a retry is the same request whatever they are.
template <class Message>
Write decode_write(Message& request, const DecodeContext& context) {
  constexpr std::size_t max_request_id_bytes = 256;
  const v1::WriteOptions& options = request.options();
  require_at_most(options.request_id().size(), max_request_id_bytes,
                  "the size in bytes of request_id");
  Write write{.request_id = options.request_id(),
              .timeline = options.timeline(),
              .skip_sync = options.skip_sync()};
  try {
    write.action = decode_action(request, context);
  } catch (const std::runtime_error&) {
    if (write.request_id.empty()) throw;
    write.error = current_status();
    context.deferred_error = true;
  }
  request.clear_options();
  if (!write.request_id.empty()) write.fingerprint = fingerprint_of(request);
  if (!context.keeps_requests) return write;
  static const auto method = static_cast<Request::Method>(WriteRequests(Message()).index() + 1);
  Request stored{method, request.SerializeAsString(), write.request_id, write.fingerprint};
  if (const auto* emit = std::get_if<EmitWrite>(&write.action))
    stored.invalid = emit->layout.invalid;
  write.request = std::make_shared<Request>(std::move(stored));
  return write;
}

}  // namespace orrery::server
