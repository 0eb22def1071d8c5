#pragma once

#include <chrono>
#include <memory>
#include <string_view>
#include <vector>

#include "base/address.hpp"
#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "grpc/access_control.hpp"
#include "grpc/route.hpp"

namespace orrery::server {

/// Serves routes over gRPC, to those whom a guard admits. It moves encoded messages and knows no
/// method, so that decoding happens on threads of our choosing and the rest of the daemon needs no
/// gRPC.
class GrpcServer {
 public:
  /// Throws `std::runtime_error`, naming `flag`, if it cannot listen.
  GrpcServer(Address address, std::string_view flag, const std::vector<Route>& routes,
             const Limits& limits, const AccessControl& access, Metrics& metrics);
  ~GrpcServer();

  /// With the port that was bound.
  [[nodiscard]] const Address& address() const { return address_; }

  /// Ends the streams that the guard would no longer admit.
  void review_streams();
  /// Ends every call with UNAVAILABLE, and cuts off clients that have not taken that by the
  /// deadline. No route is called afterwards.
  void stop(std::chrono::system_clock::time_point deadline);

 private:
  struct State;
  Address address_;
  std::unique_ptr<State> state_;
};

/// Makes one unary call in plain text, and returns the encoded response. `path` is as in
/// "/grpc.health.v1.Health/Check". Throws `StatusError`.
std::string call_once(const Address& target, const std::string& path, std::string request,
                      std::chrono::seconds timeout);

}  // namespace orrery::server
