#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <orrery/diagnostics.hpp>
#include <string>
#include <vector>

#include "base/budget.hpp"

namespace orrery::server {

/// The timings of one tick, as WatchTicks reports them.
struct TickTimings {
  struct System {
    std::string name;
    Phase phase;
    std::chrono::nanoseconds busy;
  };

  std::uint64_t tick;
  std::chrono::nanoseconds duration;
  std::chrono::nanoseconds snapshot_pause;
  std::uint64_t entities;
  std::vector<System> systems;
  std::vector<std::chrono::nanoseconds> worker_busy;
};

/// The timings of the latest ticks, for WatchTicks streams. A client that falls behind by more than
/// the feed's length misses ticks.
class TickFeed {
 public:
  /// The feed counts as watched for as long as a lease from this call lives.
  [[nodiscard]] Lease watch() const { return watchers_; }
  [[nodiscard]] bool watched() const { return watchers_.use_count() > 1; }

  void publish(const TickReport& report, std::chrono::nanoseconds duration,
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

  /// Returns 0 if the feed is empty.
  [[nodiscard]] std::uint64_t latest_tick() {
    const std::lock_guard lock(mutex_);
    return ticks_.empty() ? 0 : ticks_.back()->tick;
  }

  /// Returns the oldest timings after `tick` that the feed still has, or null.
  [[nodiscard]] std::shared_ptr<const TickTimings> after(std::uint64_t tick) {
    const std::lock_guard lock(mutex_);
    const auto next = std::ranges::upper_bound(ticks_, tick, {},
                                               [](const auto& timings) { return timings->tick; });
    return next == ticks_.end() ? nullptr : *next;
  }

 private:
  Lease watchers_ = std::make_shared<bool>();
  std::mutex mutex_;
  std::deque<std::shared_ptr<const TickTimings>> ticks_;
};

}  // namespace orrery::server
