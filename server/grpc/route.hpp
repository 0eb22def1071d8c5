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
  /// In full: "orrery.v1.WorldService".
  std::string service;
  std::string method;
  /// The method's name in metrics.
  std::string label;
  CallType type = CallType::unary;
  /// Is asked before the request is read. Any status but OK ends the call.
  std::function<Status()> admit;
  /// Is given the call and each of its requests in turn, on a thread that it may not block.
  std::function<void(const CallPtr&, std::string)> serve;
};

}  // namespace orrery::server
