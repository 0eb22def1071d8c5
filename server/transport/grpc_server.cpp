#include "transport/grpc_server.hpp"

#include <fmt/core.h>
#include <google/protobuf/stubs/logging.h>
#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <deque>
#include <map>
#include <unordered_map>

#include "log/log.hpp"
#include "transport/reactor.hpp"

namespace orrery::server {
namespace {

/// The libraries report each bad request and failed bind on standard error. Ours say more.
void prepare_libraries() {
  static std::once_flag once;
  std::call_once(once, [] {
    gpr_set_log_function([](gpr_log_func_args* record) {
      log::write(log::Level::debug, record->message, {{"library", "grpc"}});
    });
    google::protobuf::SetLogHandler(
        [](google::protobuf::LogLevel, const char*, int, const std::string& message) {
          log::write(log::Level::debug, message, {{"library", "protobuf"}});
        });
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    // Never undone. Shutting the library down waits up to 10 s for a poller that it starts whenever
    // a write has had to wait for a client.
    grpc_init();
  });
}

/// Owns the reactors of the calls in progress, and measures them.
class OpenCalls {
 public:
  OpenCalls(std::uint64_t max_streams, Metrics& metrics)
      : max_streams_(max_streams), metrics_(metrics) {}

  Reactor* open(const Route& route) {
    const auto start = std::chrono::steady_clock::now();
    Status admission = route.admit();
    std::unique_lock lock(mutex_);
    if (stopping_) admission = stopping();
    if (admission.code == Code::ok && route.form != Form::unary && streams_ >= max_streams_) {
      admission = {
          Code::resource_exhausted,
          fmt::format("{} streams are open, which is the limit (limits.streams)", streams_)};
    }
    const bool counted = admission.code == Code::ok && route.form != Form::unary;
    streams_ += counted ? 1 : 0;
    const std::uint64_t id = next_id_++;
    const auto reactor = std::make_shared<Reactor>(route, [=, this, &route](Code code) {
      metrics_.rpc_duration.with({route.label, std::string(name_of(code))})
          .observe(std::chrono::steady_clock::now() - start);
      if (counted) --metrics_.streams.with({route.label});
      close(id, counted);
    });
    if (counted) ++metrics_.streams.with({route.label});
    // Until the reactor is returned, gRPC only notes what is asked of it, so the lock is safe.
    admission.code == Code::ok ? reactor->read_request() : reactor->finish(admission);
    reactors_.emplace(id, reactor);
    return reactor.get();
  }

  void stop() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    const auto reactors = reactors_;
    lock.unlock();
    for (const auto& [id, reactor] : reactors) reactor->finish(stopping());
  }

 private:
  static Status stopping() { return {Code::unavailable, "the daemon is stopping"}; }

  void close(std::uint64_t id, bool counted) {
    const std::lock_guard lock(mutex_);
    streams_ -= counted ? 1 : 0;
    reactors_.erase(id);
  }

  std::uint64_t max_streams_;
  Metrics& metrics_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::shared_ptr<Reactor>> reactors_;
  std::uint64_t next_id_ = 0;
  std::uint64_t streams_ = 0;
  bool stopping_ = false;
};

/// Registers routes as generated code registers raw callback methods. gRPC's generic service would
/// do as well, but reflection does not list what it serves.
class RawService final : public grpc::Service {
 public:
  void add(const Route& added, OpenCalls& calls) {
    using namespace grpc::internal;
    const auto index = static_cast<int>(routes_.size());
    const Route& route = routes_.emplace_back(added);
    paths_.push_back(fmt::format("/{}/{}", route.service, route.method));
    AddMethod(new RpcServiceMethod(paths_.back().c_str(), RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodRawCallback(
        index, new CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>(
                   [&route, &calls](grpc::CallbackServerContext*) { return calls.open(route); }));
  }

 private:
  // Deques, because gRPC and the reactors keep pointers into them.
  std::deque<Route> routes_;
  std::deque<std::string> paths_;
};

void configure(grpc::ServerBuilder& builder, const Limits& limits) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.request_bytes));
  // gRPC inflates a message before it checks the size, which would get around the limit.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Clients may ping every 10 s; half of that leaves room for jitter. Our own pings reap the dead.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
}

}  // namespace

struct GrpcServer::State {
  State(const Limits& limits, Metrics& metrics) : calls(limits.streams, metrics) {}

  OpenCalls calls;
  std::map<std::string, RawService> services;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(Address address, std::string_view flag, const std::vector<Route>& routes,
                       const Limits& limits, Metrics& metrics)
    : address_(std::move(address)), state_(std::make_unique<State>(limits, metrics)) {
  prepare_libraries();
  for (const Route& route : routes) {
    state_->services[route.service].add(route, state_->calls);
    if (route.form != Form::unary) metrics.streams.with({route.label});
  }

  grpc::ServerBuilder builder;
  configure(builder, limits);
  for (auto& [name, service] : state_->services) builder.RegisterService(&service);
  int port = 0;
  builder.AddListeningPort(address_.text(), grpc::InsecureServerCredentials(), &port);
  state_->server = builder.BuildAndStart();
  if (!state_->server) {
    throw std::runtime_error(
        fmt::format("cannot listen on {} ({}): {}", address_.text(), flag, address_.obstacle()));
  }
  address_.port = static_cast<std::uint16_t>(port);
}

GrpcServer::~GrpcServer() { stop(std::chrono::system_clock::now()); }

void GrpcServer::stop(std::chrono::system_clock::time_point deadline) {
  if (!state_->server) return;
  state_->calls.stop();
  state_->server->Shutdown(deadline);
  state_->server.reset();
}

std::string call_once(const Address& target, const std::string& path, std::string request,
                      std::chrono::seconds timeout) {
  prepare_libraries();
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
  if (!status.ok()) throw Refusal(static_cast<Code>(status.error_code()), status.error_message());
  return take_bytes(response);
}

}  // namespace orrery::server
