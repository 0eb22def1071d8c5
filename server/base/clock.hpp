#pragma once

#include <chrono>
#include <functional>

namespace orrery::server {

using Duration = std::chrono::steady_clock::duration;
using Time = std::chrono::steady_clock::time_point;

/// Tells the time. Tests hand in one that they move themselves.
using Clock = std::function<Time()>;

}  // namespace orrery::server
