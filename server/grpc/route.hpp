#pragma once

#include "base/call.hpp"

namespace orrery::server {

enum class CallType {
  unary,
  server_stream,
  bidirectional,
  lockstep,  ///< A response to each request, until the client closes its side.
};

/// One method that a server offers.
struct Route {
  /// The fully qualified name: "orrery.v1.WorldService".
  std::string service;
  std::string method;
  /// The method's name in metrics.
  std::string label;
  CallType type = CallType::unary;
  /// Runs before the request is read. Any status but OK ends the call.
  std::function<Status()> admit;
  /// Receives the call and each of its requests in turn, on a thread that it must not block.
  std::function<void(const CallPtr&, std::string)> serve;
};

}  // namespace orrery::server
