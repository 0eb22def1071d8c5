#include "node/pacer.hpp"

#include <algorithm>
#include <cmath>

namespace orrery::server {

Pacer::Pacer(double rate, Time origin) : rate_(rate), origin_(origin) {}

void Pacer::restart(Time origin) {
  origin_ = origin;
  slot_ = 0;
}

std::uint64_t Pacer::take(Time now) {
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

Time Pacer::time_of(std::uint64_t slot) const {
  const std::chrono::duration<double> offset(static_cast<double>(slot) / rate_);
  return origin_ + std::chrono::round<Duration>(offset);
}

}  // namespace orrery::server
