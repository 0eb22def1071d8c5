#pragma once

#include <cstdint>

#include "bench/timings.hpp"

namespace orrery::bench {

/// Holds the counts that the million scenario makes in each tick.
struct Totals {
  std::uint64_t near_camera = 0;
  std::uint64_t healthy = 0;
  std::uint64_t visible = 0;

  friend bool operator==(const Totals&, const Totals&) = default;
};

/// Gives the size at which the million scenario runs.
struct ScenarioConfig {
  std::uint32_t entities = 0;
  unsigned workers = 1;
};

/// Runs the million scenario in one implementation. A runner uses no CPU between calls, so several
/// can be interleaved.
class ScenarioRunner {
 public:
  virtual ~ScenarioRunner() = default;

  /// Runs more ticks back to back, and returns the last one's totals.
  virtual Totals run(unsigned ticks, Timings& timings) = 0;
};

}  // namespace orrery::bench
