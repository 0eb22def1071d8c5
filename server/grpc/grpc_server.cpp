#include "grpc/grpc_server.hpp"

#include <fmt/core.h>
#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <map>

#include "base/executor.hpp"
#include "base/log.hpp"
#include "grpc/open_calls.hpp"
#include "grpc/tls_credentials.hpp"

namespace orrery::server {
namespace {

/// How long a peer may leave a ping or a TCP segment unanswered.
constexpr int dead_peer_ms = 20'000;

/// Takes every call, and finds its route by its path.
class Router final : public grpc::CallbackGenericService {
 public:
  Router(const std::vector<Route>& routes, OpenCalls& calls) : calls_(calls) {
    for (const Route& route : routes)
      routes_[fmt::format("/{}/{}", route.service, route.method)] = route;
  }

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    const auto route = routes_.find(context->method());
    // The base class answers UNIMPLEMENTED.
    if (route == routes_.end()) return CallbackGenericService::CreateReactor(context);
    return calls_.open(route->second, *context);
  }

 private:
  OpenCalls& calls_;
  std::map<std::string, Route> routes_;
};

void configure(grpc::ServerBuilder& builder, const Limits& limits) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.request_bytes));
  // gRPC inflates a message before it checks the size, which would get around the limit.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  // Clients may ping every 10 s; half of that leaves room for jitter. Server pings find dead peers.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, dead_peer_ms);
}

}  // namespace

void init_grpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    gpr_set_log_function([](gpr_log_func_args* record) {
      const bool aborts = std::string_view(record->message).starts_with("assertion failed");
      log::write(aborts ? log::Level::error : log::Level::debug, record->message,
                 {{"library", "grpc"}});
      if (aborts) log::flush();
    });
    // There is no matching shutdown: shutting the library down waits up to 10 s for a poller that
    // it starts whenever a write has had to wait for a client.
    grpc_init();
  });
}

struct GrpcServer::State {
  State(const std::vector<Route>& routes, const Limits& limits, const AccessControl& access,
        Metrics& metrics)
      : calls(limits, access, metrics),
        router(routes, calls),
        credentials(access.certificates() ? std::make_shared<TlsCredentials>(access)
                                          : grpc::InsecureServerCredentials()) {}

  void adopt(int socket) const {
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &dead_peer_ms, sizeof dead_peer_ms);
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection{.fd =
                                                                                           socket};
    acceptor->HandleNewConnection(&connection);
  }

  OpenCalls calls;
  Router router;
  std::shared_ptr<grpc::ServerCredentials> credentials;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<grpc::Server> server;
  Executor upload_timer{"orrery-arrivals"};
};

GrpcServer::GrpcServer(Address address, Port port, const std::vector<Route>& routes,
                       const Limits& limits, const AccessControl& access, Metrics& metrics)
    : listener_(std::move(address), port, metrics) {
  init_grpc();
  state_ = std::make_unique<State>(routes, limits, access, metrics);
  for (const Route& route : routes) {
    if (route.type != CallType::unary) metrics.streams.with({route.label});
  }

  grpc::ServerBuilder builder;
  configure(builder, limits);
  builder.RegisterCallbackGenericService(&state_->router);
  // gRPC's own listener binds more than it is asked to, and stops for good if it ever runs out of
  // descriptors.
  state_->acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, state_->credentials);
  state_->server = builder.BuildAndStart();
  if (!state_->server)
    throw std::runtime_error("gRPC did not start for " + listener_.address().text());
  listener_.start([this](int socket) { state_->adopt(socket); });
  state_->upload_timer.repeat(std::chrono::milliseconds(25),
                              [this] { state_->calls.check_uploads(); });
}

GrpcServer::~GrpcServer() { stop(std::chrono::system_clock::now()); }

void GrpcServer::review_streams() { state_->calls.review(); }

void GrpcServer::stop(std::chrono::system_clock::time_point deadline) {
  if (!state_->server) return;
  listener_.stop();
  state_->upload_timer.stop();
  state_->calls.stop();
  state_->server->Shutdown(deadline);
  state_->server.reset();
}

std::string call_once(const Address& target, const std::string& path, std::string request,
                      std::chrono::seconds timeout) {
  init_grpc();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::GenericStub stub(
      grpc::CreateCustomChannel(target.text(), grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + timeout);

  grpc::CompletionQueue queue;
  grpc::ByteBuffer response;
  grpc::Status status;
  const auto call = stub.PrepareUnaryCall(&context, path, to_buffer(std::move(request)), &queue);
  call->StartCall();
  call->Finish(&response, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  if (!status.ok())
    throw StatusError(static_cast<Code>(status.error_code()), status.error_message());
  return take_bytes(response);
}

}  // namespace orrery::server
