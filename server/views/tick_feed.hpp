#pragma once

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
               std::chrono::nanoseconds snapshot_pause, std::uint64_t entities);
  /// Returns 0 if the feed is empty.
  [[nodiscard]] std::uint64_t latest_tick();
  /// Returns the oldest timings after `tick` that the feed still has, or null.
  [[nodiscard]] std::shared_ptr<const TickTimings> after(std::uint64_t tick);

 private:
  Lease watchers_ = std::make_shared<bool>();
  std::mutex mutex_;
  std::deque<std::shared_ptr<const TickTimings>> ticks_;
};

}  // namespace orrery::server
