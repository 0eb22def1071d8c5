#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <orrery/diagnostics.hpp>
#include <string>
#include <vector>

#include "streams/source.hpp"

namespace orrery::server {

/// The timings of the latest ticks, for WatchTicks streams. A client that is further behind than
/// the feed is long misses ticks.
class TickFeed {
 public:
  [[nodiscard]] bool watched() const { return watchers_ > 0; }
  void publish(const TickReport& report, std::chrono::nanoseconds duration,
               std::chrono::nanoseconds snapshot_pause, std::uint64_t entities);
  /// A source of the ticks from now on. The feed must outlive it.
  std::shared_ptr<Source> watch();

 private:
  class Watcher;

  struct Timings {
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

  /// The oldest that is held of those after `tick`, or null.
  std::shared_ptr<const Timings> after(std::uint64_t tick);

  std::atomic<std::size_t> watchers_ = 0;
  std::mutex mutex_;
  std::deque<std::shared_ptr<const Timings>> ticks_;
};

}  // namespace orrery::server
