#pragma once

#include <chrono>
#include <cstdint>

#include "orrery/enum.hpp"

namespace orrery {

/// Names a timer, and can be stored in a field. Ids rise in the order of setting and are never
/// reused. `TimerId{}` names no timer.
enum class TimerId : std::uint64_t { none };
// With a name in the schema, a hand-off can find the ids among other numbers.
ORRERY_OPEN_ENUM(TimerId, none);

/// Any std::chrono duration converts to this.
using TimerDelay = std::chrono::duration<double>;

}  // namespace orrery
