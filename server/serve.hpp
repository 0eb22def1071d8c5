#pragma once

#include "base/command_line.hpp"
#include "base/executor.hpp"

// Both throw `std::runtime_error` for what stops the daemon from starting.

namespace orrery::server {

/// Serves until `stop` fires.
void serve(const Invocation& invocation, StopSignal& stop);

/// Does all of starting that binds no port and runs no system. Returns a summary.
std::string check(const Settings& settings);

}  // namespace orrery::server
