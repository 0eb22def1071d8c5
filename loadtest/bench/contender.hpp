#pragma once

#include <cstdint>

#include "bench/timings.hpp"

namespace orrery::bench {

/// What the million scenario counts in a tick.
struct Totals {
  std::uint64_t near_camera = 0;
  std::uint64_t healthy = 0;
  std::uint64_t visible = 0;

  friend bool operator==(const Totals&, const Totals&) = default;
};

struct Workload {
  std::uint32_t entities = 0;
  unsigned workers = 1;
};

/// One way to run the million scenario. It uses no CPU between calls, so several can take turns.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Runs more ticks back to back, and returns the last one's totals.
  virtual Totals run(unsigned ticks, Timings& timings) = 0;
};

}  // namespace orrery::bench
