#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/clock.hpp"

namespace orrery::server {

/// Computes when ticks are due. Slot n is at `origin + n / rate`, so rounding errors never add up.
class Pacer {
 public:
  static constexpr Duration max_catch_up = std::chrono::milliseconds(250);

  Pacer(double rate, Time origin) : rate_(rate), origin_(origin) {}

  /// Makes the next tick due at `origin`, with no catching up for the time before.
  void restart(Time origin) {
    origin_ = origin;
    slot_ = 0;
  }

  [[nodiscard]] Time deadline() const { return time_of(slot_); }
  [[nodiscard]] Duration period() const { return time_of(1) - origin_; }

  /// Takes the next tick, which must be due. Returns how many were dropped before it, to leave at
  /// most a quarter of a second to catch up.
  std::uint64_t take(Time now) {
    constexpr double catch_up_seconds = std::chrono::duration<double>(max_catch_up).count();
    const auto max_backlog =
        std::max<std::uint64_t>(1, std::llround(std::floor(catch_up_seconds * rate_)));
    const double elapsed_seconds = std::chrono::duration<double>(now - origin_).count();
    const auto slots_due = static_cast<std::uint64_t>(elapsed_seconds * rate_) + 1;

    const std::uint64_t dropped =
        slots_due > slot_ + max_backlog ? slots_due - slot_ - max_backlog : 0;
    slot_ += dropped + 1;
    return dropped;
  }

 private:
  [[nodiscard]] Time time_of(std::uint64_t slot) const {
    const std::chrono::duration<double> offset(static_cast<double>(slot) / rate_);
    return origin_ + std::chrono::round<Duration>(offset);
  }

  double rate_;
  Time origin_;
  std::uint64_t slot_ = 0;
};

}  // namespace orrery::server
