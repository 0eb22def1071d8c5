#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/async_unary_call.h>

#include <chrono>
#include <memory>
#include <string>

#include "client/endpoint.hpp"

namespace google::protobuf {
class MessageLite;
}

namespace orrery::client {

/// gRPC's deadlines are on this clock.
using Deadline = std::chrono::system_clock::time_point;

/// A channel to one daemon. It is thread-safe.
class Connection {
 public:
  using Message = google::protobuf::MessageLite;
  using PendingCall = std::unique_ptr<grpc::ClientAsyncResponseReader<Message>>;

  struct Options {
    /// The name to expect in the certificate, if it is not the address's host.
    std::string tls_server_name;
    /// The address came from a daemon, and so may name nothing but a host and a port.
    bool redirected = false;
    /// Another member may be waiting to serve, so a broken connection is tried again sooner.
    bool in_cluster = false;
  };

  Connection(std::string address, const Credentials& credentials, const Options& options);

  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  /// Adds the deadline and the token.
  void prepare(grpc::ClientContext& context, Deadline deadline) const;
  /// `path` is as in "/grpc.health.v1.Health/Check".
  [[nodiscard]] PendingCall start(grpc::ClientContext& context, const std::string& path,
                                  const Message& request, grpc::CompletionQueue& queue) const;

 private:
  std::string address_;
  std::string token_;
  std::shared_ptr<grpc::Channel> channel_;
};

using ConnectionPtr = std::shared_ptr<const Connection>;

}  // namespace orrery::client
