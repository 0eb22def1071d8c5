#include "views/tick_feed.hpp"

#include <algorithm>

namespace orrery::server {

void TickFeed::publish(const TickReport& report, std::chrono::nanoseconds duration,
                       std::chrono::nanoseconds snapshot_pause, std::uint64_t entities) {
  const auto timings =
      std::make_shared<TickTimings>(TickTimings{report.tick, duration, snapshot_pause, entities});
  timings->systems.reserve(report.systems.size());
  for (const SystemReport& system : report.systems) {
    timings->systems.push_back({std::string(system.name), system.phase, system.busy});
  }
  timings->worker_busy.assign(report.worker_busy.begin(), report.worker_busy.end());

  // A schedule with many systems keeps fewer ticks, so that memory stays bounded.
  constexpr std::size_t max_ticks = 4096;
  constexpr std::size_t max_timings = 65'536;
  const std::size_t kept = std::min(max_ticks, 1 + max_timings / (report.systems.size() + 1));
  const std::lock_guard lock(mutex_);
  ticks_.push_back(timings);
  while (ticks_.size() > kept) ticks_.pop_front();
}

std::uint64_t TickFeed::latest_tick() {
  const std::lock_guard lock(mutex_);
  return ticks_.empty() ? 0 : ticks_.back()->tick;
}

std::shared_ptr<const TickTimings> TickFeed::after(std::uint64_t tick) {
  const std::lock_guard lock(mutex_);
  const auto next =
      std::ranges::upper_bound(ticks_, tick, {}, [](const auto& timings) { return timings->tick; });
  return next == ticks_.end() ? nullptr : *next;
}

}  // namespace orrery::server
