#pragma once

#include <chrono>
#include <string>

#include "client/client.hpp"

namespace orrery::load {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Milliseconds = std::chrono::duration<double, std::milli>;

/// The run fails if the daemon takes longer than this to answer.
constexpr std::chrono::seconds call_timeout(30);

/// Creates clients of the daemon under load. Each client has its own connection, as separate
/// gateways would.
struct Target {
  client::Endpoint endpoint;
  std::chrono::seconds run_time;

  [[nodiscard]] client::Client client_for_calls() const { return {endpoint, call_timeout}; }
  [[nodiscard]] client::Client client_for_streams() const {
    return {endpoint, run_time + 4 * call_timeout};
  }
};

}  // namespace orrery::load
