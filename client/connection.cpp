#include "client/connection.hpp"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>

namespace orrery::client {
namespace {

grpc::ChannelArguments arguments_for(const Connection::Options& options) {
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
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, options.in_cluster ? 100 : 2'000);
  if (options.in_cluster) arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  if (!options.tls_server_name.empty()) arguments.SetSslTargetNameOverride(options.tls_server_name);
  return arguments;
}

}  // namespace

Connection::Connection(std::string address, const Credentials& credentials, const Options& options)
    : address_(std::move(address)), token_(credentials.token) {
  const std::optional<Credentials::Tls>& tls = credentials.tls;
  channel_ = grpc::CreateCustomChannel(
      options.redirected ? "dns:///" + address_ : address_,
      tls ? grpc::SslCredentials({tls->root_certificates, tls->key, tls->certificate_chain})
          : grpc::InsecureChannelCredentials(),
      arguments_for(options));
}

void Connection::prepare(grpc::ClientContext& context, Deadline deadline) const {
  context.set_deadline(deadline);
  if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
}

Connection::PendingCall Connection::start(grpc::ClientContext& context, const std::string& path,
                                          const Message& request,
                                          grpc::CompletionQueue& queue) const {
  PendingCall call = grpc::TemplatedGenericStub<Message, Message>(channel_).PrepareUnaryCall(
      &context, path, request, &queue);
  call->StartCall();
  return call;
}

}  // namespace orrery::client
