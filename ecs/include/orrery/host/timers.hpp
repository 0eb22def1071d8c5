// How a host shows a world's timers. These functions are for use between ticks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "orrery/timer.hpp"
#include "orrery/value.hpp"

namespace orrery {
class World;
}

namespace orrery::host {

struct TimerInfo {
  TimerId id;
  /// It is in the past for a timer that is held back.
  std::uint64_t due_tick;
  /// 0 if the timer does not repeat.
  std::uint64_t period_ticks;
  Entity owner;
  Value event;
};

/// A null type or owner matches any.
struct TimerFilter {
  const Type* type = nullptr;
  Entity owner{};
  std::size_t limit = 100;
  /// The list also ends once the events in it take this much memory.
  std::size_t max_bytes = SIZE_MAX;
};

struct TimerList {
  /// The first that are due, in the order of delivery.
  std::vector<TimerInfo> timers;
  /// The number that match, whatever the limit.
  std::size_t matched = 0;
};

[[nodiscard]] TimerList list_timers(const World& world, const TimerFilter& filter);

}  // namespace orrery::host
