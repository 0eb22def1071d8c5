// Each function here measures one group of rows in the table of speed targets, and throws if a
// result is wrong.
#pragma once

#include <functional>
#include <vector>

#include "bench/benchmarks.hpp"
#include "bench/speed/result_table.hpp"
#include "bench/timings.hpp"

namespace orrery::bench {

/// Measures the million scenario through the daemon, at its size and at ten times that size.
void measure_ticks(const Options& options, ResultTable& results);
/// Measures the overhead of systems and of archetypes, in process.
void measure_systems(const Options& options, ResultTable& results);
/// Measures structural changes and look-ups against EnTT.
void measure_entities(const Options& options, ResultTable& results);
/// Measures work on 100 entities among many others, against the same among few.
void measure_bystanders(const Options& options, ResultTable& results);
/// Measures how long a reload holds up the tick, for a large world and for a large schedule.
void measure_reloads(const Options& options, ResultTable& results);
/// Measures Nearby among the units of a battle, against a hand-written grid.
void measure_battle(const Options& options, ResultTable& results);
/// Measures common shapes of work against hand-written structs and against Flecs.
void measure_shapes(const Options& options, ResultTable& results);
/// Measures Spawn and Query over gRPC.
void measure_wire(const Options& options, ResultTable& results);
/// Measures what views and large reads cost the tick and other clients.
void measure_reads(const Options& options, ResultTable& results);
/// Measures the rows of that group that time writes beside many views.
void measure_crowd(const Options& options, ResultTable& results);

/// Runs every case once in each round, and returns each case's median time in seconds.
inline std::vector<double> median_seconds(unsigned rounds,
                                          const std::vector<std::function<void()>>& cases) {
  std::vector<Timings> timings(cases.size());
  for (unsigned round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const Clock::time_point start = Clock::now();
      cases[i]();
      timings[i].add_tick(Clock::now() - start);
    }
  }
  std::vector<double> medians;
  medians.reserve(cases.size());
  for (const Timings& timing : timings) medians.push_back(timing.median_ms() / 1000);
  return medians;
}

inline std::string format_workers(unsigned workers) {
  return std::to_string(workers) + (workers == 1 ? " worker" : " workers");
}

/// Formats a count as "1M", "100k" or "9973".
inline std::string format_count(std::uint64_t count) {
  if (count % 1'000'000 == 0) return std::to_string(count / 1'000'000) + "M";
  return count % 1000 == 0 ? std::to_string(count / 1000) + "k" : std::to_string(count);
}

}  // namespace orrery::bench
