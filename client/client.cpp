#include "client/client.hpp"

#include <absl/strings/str_cat.h>

#include <array>

#include "client/reader_stream.hpp"
#include "client/unary_call.hpp"
#include "orrery/v1/control.grpc.pb.h"
#include "orrery/v1/world.grpc.pb.h"

namespace orrery::client {
namespace {

using World = v1::WorldService::Stub;
using Control = v1::ControlService::Stub;

constexpr const char* world_service = "orrery.v1.WorldService";
constexpr const char* control_service = "orrery.v1.ControlService";
constexpr const char* players_service = "orrery.v1.PlayerService";
constexpr const char* cluster_service = "orrery.v1.ClusterService";
constexpr const char* messaging_service = "orrery.v1.MessagingService";

template <class Write>
Effect effect_of(const Write& write) {
  return write.options().request_id().empty() ? Effect::write_without_id : Effect::write_with_id;
}

}  // namespace

std::string status_code_name(grpc::StatusCode code) {
  constexpr std::array names{"OK",
                             "CANCELLED",
                             "UNKNOWN",
                             "INVALID_ARGUMENT",
                             "DEADLINE_EXCEEDED",
                             "NOT_FOUND",
                             "ALREADY_EXISTS",
                             "PERMISSION_DENIED",
                             "RESOURCE_EXHAUSTED",
                             "FAILED_PRECONDITION",
                             "ABORTED",
                             "OUT_OF_RANGE",
                             "UNIMPLEMENTED",
                             "INTERNAL",
                             "UNAVAILABLE",
                             "DATA_LOSS",
                             "UNAUTHENTICATED"};
  return names.at(code);
}

/// Gives each call its deadline and its member.
struct Client::Calls {
  [[nodiscard]] Deadline deadline() const { return Deadline::clock::now() + timeout; }

  template <class Response>
  Response unary(const char* service, const char* method, const google::protobuf::Message& request,
                 Effect effect) const {
    UnaryCall call(*members, absl::StrCat("/", service, "/", method), request,
                   {effect, deadline(), adds_request_ids});
    Response response;
    throw_unless_ok(call.run(response));
    return response;
  }

  template <class Stub, class Request, class Response>
  StreamPtr<Response> stream(std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                                 grpc::ClientContext*, const Request&),
                             const Request& request) const {
    const ConnectionPtr member = member_for_stream();
    return std::make_unique<ReaderStream<Response>>(
        members, member, [&](grpc::ClientContext& context) {
          member->prepare(context, deadline());
          return (Stub(member->channel()).*method)(&context, request);
        });
  }

  /// A stream is not opened twice, so a unary read first finds a member that serves.
  [[nodiscard]] ConnectionPtr member_for_stream() const {
    // Nobody can cancel a stream that is not open yet, and most have no timeout.
    constexpr std::chrono::milliseconds max_search{5000};
    const Calls search{members, std::min(timeout, max_search)};
    for (Members::Route route = members->route();; route = members->route()) {
      const bool fresh = Deadline::clock::now() - route.answered_at < probe_after;
      if (!route.in_cluster || (route.current && fresh)) return route.current;
      search.unary<v1::GetStatusResponse>(control_service, "GetStatus", v1::GetStatusRequest(),
                                          Effect::read);
    }
  }

  std::shared_ptr<Members> members;
  std::chrono::milliseconds timeout;
  bool adds_request_ids = false;
};

Client::Client(const Endpoint& endpoint, std::chrono::milliseconds timeout)
    : Client(Calls{std::make_shared<Members>(endpoint), timeout, endpoint.adds_request_ids}) {}
Client::Client(Calls calls) : calls_(std::make_unique<const Calls>(std::move(calls))) {}
Client::Client(Client&&) noexcept = default;
Client::~Client() = default;

Client Client::with_timeout(std::chrono::milliseconds timeout) const {
  return Client(Calls{calls_->members, timeout, calls_->adds_request_ids});
}

Client Client::redirected(const std::string& address, std::chrono::milliseconds timeout) const {
  return Client(Calls{std::make_shared<Members>(*calls_->members, address), timeout,
                      calls_->adds_request_ids});
}

v1::DescribeResponse Client::call(const v1::DescribeRequest& request) const {
  return calls_->unary<v1::DescribeResponse>(world_service, "Describe", request, Effect::read);
}

v1::SpawnResponse Client::call(const v1::SpawnRequest& request) const {
  return calls_->unary<v1::SpawnResponse>(world_service, "Spawn", request, effect_of(request));
}

v1::DespawnResponse Client::call(const v1::DespawnRequest& request) const {
  return calls_->unary<v1::DespawnResponse>(world_service, "Despawn", request, effect_of(request));
}

v1::UpdateResponse Client::call(const v1::UpdateRequest& request) const {
  return calls_->unary<v1::UpdateResponse>(world_service, "Update", request, effect_of(request));
}

v1::GetResponse Client::call(const v1::GetRequest& request) const {
  return calls_->unary<v1::GetResponse>(world_service, "Get", request, Effect::read);
}

v1::EmitResponse Client::call(const v1::EmitRequest& request) const {
  return calls_->unary<v1::EmitResponse>(world_service, "Emit", request, effect_of(request));
}

StreamPtr<v1::QueryResponse> Client::call(const v1::QueryRequest& request) const {
  return calls_->stream(&World::Query, request);
}

StreamPtr<v1::ObserveResponse> Client::call(const v1::ObserveRequest& request) const {
  return calls_->stream(&World::Observe, request);
}

std::unique_ptr<WatchStream> Client::call(const v1::WatchRequest& request) const {
  const ConnectionPtr member = calls_->member_for_stream();
  auto stream = std::make_unique<BidirectionalStream>(
      calls_->members, member, [&](grpc::ClientContext& context) {
        member->prepare(context, calls_->deadline());
        return World(member->channel()).Watch(&context);
      });
  stream->send(request);
  return stream;
}

v1::GetStatusResponse Client::call(const v1::GetStatusRequest& request) const {
  return calls_->unary<v1::GetStatusResponse>(control_service, "GetStatus", request, Effect::read);
}

v1::PauseResponse Client::call(const v1::PauseRequest& request) const {
  return calls_->unary<v1::PauseResponse>(control_service, "Pause", request, Effect::control);
}

v1::ResumeResponse Client::call(const v1::ResumeRequest& request) const {
  return calls_->unary<v1::ResumeResponse>(control_service, "Resume", request, Effect::control);
}

v1::StepResponse Client::call(const v1::StepRequest& request) const {
  return calls_->unary<v1::StepResponse>(control_service, "Step", request, Effect::control);
}

v1::DefineTypeResponse Client::call(const v1::DefineTypeRequest& request) const {
  return calls_->unary<v1::DefineTypeResponse>(control_service, "DefineType", request,
                                               effect_of(request));
}

v1::GetScheduleResponse Client::call(const v1::GetScheduleRequest& request) const {
  return calls_->unary<v1::GetScheduleResponse>(control_service, "GetSchedule", request,
                                                Effect::read);
}

v1::SetSystemEnabledResponse Client::call(const v1::SetSystemEnabledRequest& request) const {
  return calls_->unary<v1::SetSystemEnabledResponse>(control_service, "SetSystemEnabled", request,
                                                     effect_of(request));
}

v1::AllowInputResponse Client::call(const v1::AllowInputRequest& request) const {
  return calls_->unary<v1::AllowInputResponse>(control_service, "AllowInput", request,
                                               effect_of(request));
}

v1::ListTimersResponse Client::call(const v1::ListTimersRequest& request) const {
  return calls_->unary<v1::ListTimersResponse>(control_service, "ListTimers", request,
                                               Effect::read);
}

v1::CancelTimerResponse Client::call(const v1::CancelTimerRequest& request) const {
  return calls_->unary<v1::CancelTimerResponse>(control_service, "CancelTimer", request,
                                                effect_of(request));
}

v1::ListAssetsResponse Client::call(const v1::ListAssetsRequest& request) const {
  return calls_->unary<v1::ListAssetsResponse>(control_service, "ListAssets", request,
                                               Effect::read);
}

v1::GetAssetResponse Client::call(const v1::GetAssetRequest& request) const {
  return calls_->unary<v1::GetAssetResponse>(control_service, "GetAsset", request, Effect::read);
}

v1::PushAssetResponse Client::call(const v1::PushAssetRequest& request) const {
  return calls_->unary<v1::PushAssetResponse>(control_service, "PushAsset", request,
                                              effect_of(request));
}

v1::SnapshotResponse Client::call(const v1::SnapshotRequest& request) const {
  return calls_->unary<v1::SnapshotResponse>(control_service, "Snapshot", request, Effect::read);
}

v1::ReloadPluginResponse Client::call(const v1::ReloadPluginRequest& request) const {
  return calls_->unary<v1::ReloadPluginResponse>(control_service, "ReloadPlugin", request,
                                                 Effect::control);
}

v1::GetTraceResponse Client::call(const v1::GetTraceRequest& request) const {
  return calls_->unary<v1::GetTraceResponse>(control_service, "GetTrace", request, Effect::read);
}

v1::HashResponse Client::call(const v1::HashRequest& request) const {
  return calls_->unary<v1::HashResponse>(control_service, "Hash", request, Effect::read);
}

StreamPtr<v1::WatchTicksResponse> Client::call(const v1::WatchTicksRequest& request) const {
  return calls_->stream(&Control::WatchTicks, request);
}

v1::ListSessionsResponse Client::call(const v1::ListSessionsRequest& request) const {
  return calls_->unary<v1::ListSessionsResponse>(players_service, "ListSessions", request,
                                                 Effect::read);
}

v1::KickPlayerResponse Client::call(const v1::KickPlayerRequest& request) const {
  return calls_->unary<v1::KickPlayerResponse>(players_service, "KickPlayer", request,
                                               Effect::control);
}

v1::GetPlayerSchemaResponse Client::call(const v1::GetPlayerSchemaRequest& request) const {
  return calls_->unary<v1::GetPlayerSchemaResponse>(players_service, "GetPlayerSchema", request,
                                                    Effect::read);
}

v1::GetClusterResponse Client::call(const v1::GetClusterRequest& request) const {
  return calls_->unary<v1::GetClusterResponse>(cluster_service, "GetCluster", request,
                                               Effect::read);
}

v1::SwitchoverResponse Client::call(const v1::SwitchoverRequest& request) const {
  return calls_->unary<v1::SwitchoverResponse>(cluster_service, "Switchover", request,
                                               Effect::control);
}

v1::ListWorldsResponse Client::call(const v1::ListWorldsRequest& request) const {
  return calls_->unary<v1::ListWorldsResponse>(messaging_service, "ListWorlds", request,
                                               Effect::read);
}

v1::ResolveWorldResponse Client::call(const v1::ResolveWorldRequest& request) const {
  return calls_->unary<v1::ResolveWorldResponse>(messaging_service, "ResolveWorld", request,
                                                 Effect::control);
}

bool Client::serving(const std::string& service) const {
  using grpc::health::v1::HealthCheckResponse;
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(service);
  return calls_->unary<HealthCheckResponse>("grpc.health.v1.Health", "Check", request, Effect::read)
             .status() == HealthCheckResponse::SERVING;
}

}  // namespace orrery::client
