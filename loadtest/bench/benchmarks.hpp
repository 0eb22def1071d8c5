// Each benchmark prints a table and whether its targets were met, and throws if a result is wrong.
// The rows of a table are measured in interleaved rounds, so that noise on the machine slows all of
// them alike.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace orrery::bench {

/// Holds the command line of orrery-bench.
struct Options {
  std::vector<unsigned> workers{1, 2};
  unsigned rounds = 5;
  /// The number of ticks in one round.
  unsigned ticks = 200;
  /// The number of entities in the million scenario.
  std::uint32_t entities = 1'000'000;
  /// The number of units in the larger battle.
  std::uint32_t units = 100'000;
  /// The groups of rows that the speed benchmark measures.
  std::vector<std::string> groups{"shapes", "ticks",   "systems", "entities", "bystanders",
                                  "wire",   "reloads", "battle",  "reads"};
  /// The group `shapes` has only the rows whose names contain this.
  std::string shape;
  /// The SVG file for the speed benchmark's chart, or empty for no chart.
  std::string chart;
};

/// Measures the table of speed targets.
void measure_speed(const Options& options);
/// Compares the million scenario in both yardsticks, in process, and through the daemon.
void compare_million(const Options& options);
/// Measures what apply_steering adds to the million tick, when idle and when it has inputs.
void compare_steering(const Options& options);
/// Compares a battle's tick with the tick of a battle a tenth of the size.
void compare_battles(const Options& options);
/// Tracks the memory of a small battle that runs 100 times as long as the other benchmarks.
void measure_battle_memory(const Options& options);
/// Compares a despawn in a world of 200 sparse types with a despawn in a world of 1.
void compare_despawns(const Options& options);
/// Measures a snapshot, a restore and a replay of the million world, at the last worker count.
void compare_recovery(const Options& options);
/// Compares a journalled world of entities that own lists with one a tenth of the size, at the
/// first worker count.
void compare_lists(const Options& options);
/// Compares handlers with a bare World, an index with a std::map, and many timers with one.
void compare_transactions(const Options& options);

}  // namespace orrery::bench
