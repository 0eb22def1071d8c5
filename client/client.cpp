#include "client/client.hpp"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <array>
#include <atomic>

#include "grpc/health/v1/health.grpc.pb.h"
#include "orrery/v1/control.grpc.pb.h"
#include "orrery/v1/players.grpc.pb.h"
#include "orrery/v1/world.grpc.pb.h"

namespace orrery::client {
namespace {

using World = v1::WorldService::Stub;
using Control = v1::ControlService::Stub;
using Players = v1::PlayerService::Stub;
using Health = grpc::health::v1::Health::Stub;

void throw_unless_ok(const grpc::Status& status) {
  if (!status.ok()) throw CallError(status.error_code(), status.error_message());
}

/// Implements a Stream on top of one of gRPC's blocking readers.
template <class Response, class Interface = Stream<Response>,
          class Reader = grpc::ClientReader<Response>>
class ReaderStream : public Interface {
 public:
  template <class Open>
  explicit ReaderStream(const Open& open) : reader_(open(context_)) {}

  ~ReaderStream() override {
    if (status_) return;
    context_.TryCancel();
    for (Response unread; reader_->Read(&unread);) unread.Clear();
    reader_->Finish();
  }

  bool read(Response& response) override {
    if (!status_) {
      if (reader_->Read(&response)) return true;
      status_ = reader_->Finish();
    }
    if (!cancelled_) throw_unless_ok(*status_);
    return false;
  }

  void cancel() override {
    cancelled_ = true;
    context_.TryCancel();
  }

 protected:
  Reader& reader() { return *reader_; }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<Reader> reader_;
  std::optional<grpc::Status> status_;
  std::atomic<bool> cancelled_ = false;
};

/// Implements WatchStream, which also writes to its call.
class BidirectionalStream final
    : public ReaderStream<v1::WatchResponse, WatchStream,
                          grpc::ClientReaderWriter<v1::WatchRequest, v1::WatchResponse>> {
 public:
  using ReaderStream::ReaderStream;

  void send(const v1::WatchRequest& request) override { reader().Write(request); }
  void close() override { reader().WritesDone(); }
};

std::shared_ptr<grpc::Channel> open_channel(const Endpoint& endpoint,
                                            const std::optional<Credentials::Tls>& tls) {
  grpc::ChannelArguments arguments;
  // Without a pool of its own, a channel shares its connection with all others to that target.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Without keepalive pings, an idle stream would wait for ever on an unreachable daemon.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A daemon may come back at another address. By default gRPC asks DNS at most every 30 s, and
  // waits up to 2 minutes between attempts to connect.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 500);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2'000);
  if (!endpoint.tls_server_name.empty()) {
    arguments.SetSslTargetNameOverride(endpoint.tls_server_name);
  }
  return grpc::CreateCustomChannel(
      endpoint.target,
      tls ? grpc::SslCredentials({tls->root_certificates, tls->key, tls->certificate_chain})
          : grpc::InsecureChannelCredentials(),
      arguments);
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

/// Holds the generated stubs, and adds the deadline and the token to every call.
struct Client::Stubs {
  Stubs(const std::shared_ptr<grpc::Channel>& channel, std::string bearer_token,
        std::chrono::milliseconds call_timeout)
      : world(channel),
        control(channel),
        players(channel),
        health(channel),
        token(std::move(bearer_token)),
        timeout(call_timeout) {}

  void prepare(grpc::ClientContext& context) const {
    context.set_deadline(std::chrono::system_clock::now() + timeout);
    if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
  }

  template <class Stub, class Request, class Response>
  Response unary(Stub& stub,
                 grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                 const Request& request) {
    grpc::ClientContext context;
    prepare(context);
    Response response;
    throw_unless_ok((stub.*method)(&context, request, &response));
    return response;
  }

  template <class Stub, class Request, class Response>
  StreamPtr<Response> stream(Stub& stub,
                             std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                                 grpc::ClientContext*, const Request&),
                             const Request& request) {
    return std::make_unique<ReaderStream<Response>>([&](grpc::ClientContext& context) {
      prepare(context);
      return (stub.*method)(&context, request);
    });
  }

  World world;
  Control control;
  Players players;
  Health health;
  std::string token;
  std::chrono::milliseconds timeout;
};

Client::Client(const Endpoint& endpoint, std::chrono::milliseconds timeout) {
  const Credentials credentials = read_credentials(endpoint);
  stubs_ =
      std::make_unique<Stubs>(open_channel(endpoint, credentials.tls), credentials.token, timeout);
}
Client::Client(Client&&) noexcept = default;
Client::~Client() = default;

v1::DescribeResponse Client::call(const v1::DescribeRequest& request) const {
  return stubs_->unary(stubs_->world, &World::Describe, request);
}

v1::SpawnResponse Client::call(const v1::SpawnRequest& request) const {
  return stubs_->unary(stubs_->world, &World::Spawn, request);
}

v1::DespawnResponse Client::call(const v1::DespawnRequest& request) const {
  return stubs_->unary(stubs_->world, &World::Despawn, request);
}

v1::UpdateResponse Client::call(const v1::UpdateRequest& request) const {
  return stubs_->unary(stubs_->world, &World::Update, request);
}

v1::GetResponse Client::call(const v1::GetRequest& request) const {
  return stubs_->unary(stubs_->world, &World::Get, request);
}

v1::EmitResponse Client::call(const v1::EmitRequest& request) const {
  return stubs_->unary(stubs_->world, &World::Emit, request);
}

StreamPtr<v1::QueryResponse> Client::call(const v1::QueryRequest& request) const {
  return stubs_->stream(stubs_->world, &World::Query, request);
}

StreamPtr<v1::ObserveResponse> Client::call(const v1::ObserveRequest& request) const {
  return stubs_->stream(stubs_->world, &World::Observe, request);
}

std::unique_ptr<WatchStream> Client::call(const v1::WatchRequest& request) const {
  auto stream = std::make_unique<BidirectionalStream>([&](grpc::ClientContext& context) {
    stubs_->prepare(context);
    return stubs_->world.Watch(&context);
  });
  stream->send(request);
  return stream;
}

v1::GetStatusResponse Client::call(const v1::GetStatusRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::GetStatus, request);
}

v1::PauseResponse Client::call(const v1::PauseRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::Pause, request);
}

v1::ResumeResponse Client::call(const v1::ResumeRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::Resume, request);
}

v1::StepResponse Client::call(const v1::StepRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::Step, request);
}

v1::DefineTypeResponse Client::call(const v1::DefineTypeRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::DefineType, request);
}

v1::GetScheduleResponse Client::call(const v1::GetScheduleRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::GetSchedule, request);
}

v1::SetSystemEnabledResponse Client::call(const v1::SetSystemEnabledRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::SetSystemEnabled, request);
}

v1::AllowInputResponse Client::call(const v1::AllowInputRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::AllowInput, request);
}

v1::ListTimersResponse Client::call(const v1::ListTimersRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::ListTimers, request);
}

v1::CancelTimerResponse Client::call(const v1::CancelTimerRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::CancelTimer, request);
}

v1::ListAssetsResponse Client::call(const v1::ListAssetsRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::ListAssets, request);
}

v1::GetAssetResponse Client::call(const v1::GetAssetRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::GetAsset, request);
}

v1::PushAssetResponse Client::call(const v1::PushAssetRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::PushAsset, request);
}

v1::SnapshotResponse Client::call(const v1::SnapshotRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::Snapshot, request);
}

v1::ReloadPluginResponse Client::call(const v1::ReloadPluginRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::ReloadPlugin, request);
}

v1::GetTraceResponse Client::call(const v1::GetTraceRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::GetTrace, request);
}

v1::HashResponse Client::call(const v1::HashRequest& request) const {
  return stubs_->unary(stubs_->control, &Control::Hash, request);
}

StreamPtr<v1::WatchTicksResponse> Client::call(const v1::WatchTicksRequest& request) const {
  return stubs_->stream(stubs_->control, &Control::WatchTicks, request);
}

v1::ListSessionsResponse Client::call(const v1::ListSessionsRequest& request) const {
  return stubs_->unary(stubs_->players, &Players::ListSessions, request);
}

v1::KickPlayerResponse Client::call(const v1::KickPlayerRequest& request) const {
  return stubs_->unary(stubs_->players, &Players::KickPlayer, request);
}

v1::GetPlayerSchemaResponse Client::call(const v1::GetPlayerSchemaRequest& request) const {
  return stubs_->unary(stubs_->players, &Players::GetPlayerSchema, request);
}

bool Client::serving(const std::string& service) const {
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(service);
  return stubs_->unary(stubs_->health, &Health::Check, request).status() ==
         grpc::health::v1::HealthCheckResponse::SERVING;
}

}  // namespace orrery::client
