#pragma once

#include <array>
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
  explicit Tracer(double tick_rate);

  void on_tick(const TickReport& report, const TracedTick::Marks& marks);
  /// Returns the latest tick, and then the slow ones, slowest first. Empty before the first tick.
  [[nodiscard]] std::vector<TracedTick> ticks() const;

 private:
  std::uint64_t window_ticks_;
  TracedTick latest_;
  std::array<TracedTick, 6> slowest_;
};

}  // namespace orrery::server
