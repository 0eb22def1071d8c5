#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "base/limits.hpp"
#include "base/listener.hpp"
#include "base/metrics.hpp"
#include "grpc/access_control.hpp"
#include "grpc/route.hpp"

namespace orrery::server {

/// Serves routes over gRPC, to the callers that AccessControl admits. It only moves encoded
/// messages, so decoding happens on the daemon's own threads and no other code depends on gRPC.
class GrpcServer {
 public:
  /// Throws `std::runtime_error` if it cannot listen.
  GrpcServer(Address address, Port port, const std::vector<Route>& routes, const Limits& limits,
             const AccessControl& access, Metrics& metrics);
  ~GrpcServer();

  /// The listening address, with the port that was actually bound.
  [[nodiscard]] const Address& address() const { return listener_.address(); }

  /// Ends the streams whose credentials are no longer accepted.
  void review_streams();
  /// Ends every call with UNAVAILABLE, and cuts off clients that have not received it by the
  /// deadline. No route is called afterwards.
  void stop(std::chrono::system_clock::time_point deadline);

 private:
  struct State;
  Listener listener_;
  std::unique_ptr<State> state_;
};

/// Call it before any use of gRPC. The library reports each failed handshake on standard error, so
/// this redirects its log to the daemon's.
void init_grpc();

/// Makes one unary call in plain text, and returns the encoded response. `path` is as in
/// "/grpc.health.v1.Health/Check". Throws `StatusError`.
std::string call_once(const Address& target, const std::string& path, std::string request,
                      std::chrono::seconds timeout);

}  // namespace orrery::server
