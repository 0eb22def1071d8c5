#pragma once

#include <chrono>
#include <functional>

namespace orrery::server {

using Duration = std::chrono::steady_clock::duration;
using Time = std::chrono::steady_clock::time_point;

/// The source of the current time. Tests inject a clock that they advance themselves.
using Clock = std::function<Time()>;

/// The real time, as game code gets it and the journal stores it.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

inline WallTime wall_time_now() {
  return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
}

}  // namespace orrery::server
