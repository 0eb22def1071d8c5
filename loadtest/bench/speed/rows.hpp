// The groups of rows in the table of speed targets. Each throws if a result is wrong.
#pragma once

#include <functional>
#include <vector>

#include "bench/benchmarks.hpp"
#include "bench/speed/scoreboard.hpp"
#include "bench/timings.hpp"

namespace orrery::bench {

/// The million scenario through the daemon, at its size and at ten times that.
void score_ticks(const Options& options, Scoreboard& board);
/// What systems and archetypes cost, in process.
void score_systems(const Options& options, Scoreboard& board);
/// Changes to entities and look-ups, against EnTT.
void score_entities(const Options& options, Scoreboard& board);
/// Spawn and Query over gRPC.
void score_wire(const Options& options, Scoreboard& board);

/// Gives each side a turn, again and again, and returns the median seconds of each one's.
inline std::vector<double> median_seconds(unsigned turns,
                                          const std::vector<std::function<void()>>& sides) {
  std::vector<Timings> timings(sides.size());
  for (unsigned turn = 0; turn < turns; ++turn) {
    for (std::size_t i = 0; i < sides.size(); ++i) {
      const Clock::time_point start = Clock::now();
      sides[i]();
      timings[i].add_tick(Clock::now() - start);
    }
  }
  std::vector<double> medians;
  medians.reserve(sides.size());
  for (const Timings& side : timings) medians.push_back(side.median_ms() / 1000);
  return medians;
}

inline std::string workers_text(unsigned workers) {
  return std::to_string(workers) + (workers == 1 ? " worker" : " workers");
}

/// "1M", "100k" or "9973".
inline std::string count_text(std::uint64_t count) {
  if (count % 1'000'000 == 0) return std::to_string(count / 1'000'000) + "M";
  return count % 1000 == 0 ? std::to_string(count / 1000) + "k" : std::to_string(count);
}

}  // namespace orrery::bench
