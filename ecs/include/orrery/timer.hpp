#pragma once

#include <chrono>
#include <cstdint>

namespace orrery {

/// Names a timer, and can be stored in a field. Ids rise in the order of setting and are never
/// reused. `TimerId{}` names no timer.
enum class TimerId : std::uint64_t {};

/// Any std::chrono duration converts to this.
using TimerDelay = std::chrono::duration<double>;

}  // namespace orrery
