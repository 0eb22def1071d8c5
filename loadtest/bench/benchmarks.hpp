// Each benchmark prints a table and how it stands against its targets. It throws if a result is
// wrong. The rows of a table take turns in rounds, so that a noisy spell slows all of them alike.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace orrery::bench {

struct Options {
  std::vector<unsigned> workers{1, 2};
  unsigned rounds = 5;
  /// In a round.
  unsigned ticks = 200;
  /// Of the million scenario.
  std::uint32_t entities = 1'000'000;
  /// Of the larger battle.
  std::uint32_t units = 100'000;
  /// Of the speed table's rows.
  std::vector<std::string> groups{"ticks", "systems", "entities", "wire"};
  /// Where to draw that table, if anywhere.
  std::string chart;
};

/// The table of speed targets.
void score_speed(const Options& options);
/// The million scenario in both yardsticks, in process, and through the daemon.
void compare_million(const Options& options);
/// What steering's system costs the million tick, when idle and when in use.
void compare_steering(const Options& options);
/// A battle's tick, against that of a battle a tenth the size.
void compare_battles(const Options& options);
/// Memory through a small battle that is 100 times as long as the other runs.
void follow_battle_memory(const Options& options);
/// A despawn in a world of 200 sparse types, against one in a world of 1.
void compare_despawns(const Options& options);
/// What a snapshot, a restore and a replay of the million world cost, at the last worker count.
void compare_recovery(const Options& options);

}  // namespace orrery::bench
