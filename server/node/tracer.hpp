#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <orrery/diagnostics.hpp>
#include <string>
#include <vector>

namespace orrery::server {

/// A copy of what a tick did, which outlives the tick and its plugins.
struct TracedTick {
  struct System {
    std::string name;
    Phase phase = Phase::update;
  };

  /// When each part of the tick thread's work ended, from the tick's start.
  struct Marks {
    std::chrono::nanoseconds simulated{};
    std::chrono::nanoseconds recorded{};
    std::chrono::nanoseconds captured{};
  };

  /// 0 marks an unused slot.
  std::uint64_t tick = 0;
  Marks marks;
  std::size_t workers = 0;
  std::vector<System> systems;
  std::vector<SpanReport> spans;
};

/// Keeps the latest tick, and the slowest in each of the last six windows of ten simulated seconds.
/// Their memory is reused. Only the tick thread may use it.
class Tracer {
 public:
  explicit Tracer(double tick_rate)
      : window_ticks_(static_cast<std::uint64_t>(std::ceil(10 * tick_rate))) {}

  void on_tick(const TickReport& report, const TracedTick::Marks& marks) {
    latest_.tick = report.tick;
    latest_.marks = marks;
    latest_.workers = report.worker_busy.size();
    latest_.spans.assign(report.spans.begin(), report.spans.end());
    latest_.systems.resize(report.systems.size());
    for (std::size_t i = 0; i < report.systems.size(); ++i) {
      latest_.systems[i].name = report.systems[i].name;
      latest_.systems[i].phase = report.systems[i].phase;
    }

    const std::uint64_t window = report.tick / window_ticks_;
    TracedTick& slowest = slowest_.at(window % slowest_.size());
    if (slowest.tick / window_ticks_ != window || marks.captured > slowest.marks.captured) {
      slowest = latest_;
    }
  }

  /// Returns the latest tick, and then the slow ones, slowest first. Empty before the first tick.
  [[nodiscard]] std::vector<TracedTick> ticks() const {
    if (latest_.tick == 0) return {};
    std::vector<TracedTick> ticks{latest_};
    std::ranges::copy_if(slowest_, std::back_inserter(ticks), &TracedTick::tick);
    std::ranges::sort(ticks.begin() + 1, ticks.end(), std::greater(),
                      [](const TracedTick& tick) { return tick.marks.captured; });
    return ticks;
  }

 private:
  std::uint64_t window_ticks_;
  TracedTick latest_;
  std::array<TracedTick, 6> slowest_;
};

}  // namespace orrery::server
