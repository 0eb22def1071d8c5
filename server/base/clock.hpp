#pragma once

#include <chrono>
#include <functional>

namespace orrery::server {

using Duration = std::chrono::steady_clock::duration;
using Time = std::chrono::steady_clock::time_point;

/// The source of the current time. Tests inject a clock that they advance themselves.
using Clock = std::function<Time()>;

}  // namespace orrery::server
