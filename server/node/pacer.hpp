#pragma once

#include <cstdint>

#include "base/clock.hpp"

namespace orrery::server {

/// Computes when ticks are due. Slot n is at `origin + n / rate`, so rounding errors never add up.
class Pacer {
 public:
  static constexpr Duration max_catch_up = std::chrono::milliseconds(250);

  Pacer(double rate, Time origin);

  /// Makes the next tick due at `origin`, with no catching up for the time before.
  void restart(Time origin);
  [[nodiscard]] Time deadline() const { return time_of(slot_); }
  [[nodiscard]] Duration period() const { return time_of(1) - origin_; }

  /// Takes the next tick, which must be due. Returns how many were dropped before it, to leave at
  /// most a quarter of a second to catch up.
  std::uint64_t take(Time now);

 private:
  [[nodiscard]] Time time_of(std::uint64_t slot) const;

  double rate_;
  Time origin_;
  std::uint64_t slot_ = 0;
};

}  // namespace orrery::server
