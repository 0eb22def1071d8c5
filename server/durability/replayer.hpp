#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "simulation/simulation.hpp"
#include "store/journal_reader.hpp"
#include "store/snapshot_file.hpp"

namespace orrery::server {

/// A replay that has not come out as the journal says.
struct Divergence : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Brings a stored world back: a snapshot, then the journal, under the rules that each part was
/// written with, as far as the plugins at hand allow. It writes no file.
class Replayer {
 public:
  /// The simulation has not started, and its game is the one that the settings ask for.
  Replayer(const Settings& settings, Disk& disk, Simulation& simulation);
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;
  ~Replayer();

  /// To the journal's end, and then into the game that the settings ask for.
  void recover();
  /// To where that tick ended.
  void travel_to(std::uint64_t tick);
  /// The writes up to the next tick, and that tick. Throws OUT_OF_RANGE if there is none yet.
  const TickReport& step(const std::function<void()>& on_migration);

  [[nodiscard]] const SnapshotInfo& snapshot() const { return snapshot_; }
  [[nodiscard]] const std::set<std::string>& damaged_snapshots() const { return damaged_; }
  [[nodiscard]] const std::optional<SegmentReader>& last_segment() const {
    return journal_.value().segment();
  }
  /// The latest that the files hold.
  [[nodiscard]] const Rules& recorded_rules() const { return recorded_; }
  /// Whether a divergence was accepted.
  [[nodiscard]] bool diverged() const { return diverged_; }

 private:
  void restore(std::optional<std::uint64_t> tick);
  [[nodiscard]] std::unique_ptr<SnapshotFile> read_snapshot(std::optional<std::uint64_t> tick);
  void pass_over(const SnapshotInfo& info, const std::exception& why);
  void replay(std::optional<std::uint64_t> tick);
  /// Null past the journal's end.
  [[nodiscard]] const Entry* peek(std::size_t ahead = 0);
  void play_next();
  void play_write(const Entry& entry);
  [[nodiscard]] bool upgraded_early() const;
  void diverge(const Entry& entry, const std::string& how);

  /// Those rules, with the plugins that are at hand in place of the ones that they name.
  [[nodiscard]] Rules nearest_to(const Rules& recorded);
  [[nodiscard]] std::string plugin_changes() const;
  /// Null if the simulation has those rules already.
  [[nodiscard]] std::unique_ptr<Game> game_for(const Rules& rules) const;
  void move_to(const Rules& rules);

  const Settings& settings_;
  Disk& disk_;
  Simulation& simulation_;
  std::vector<LoadedPlugin> plugins_;
  Rules configured_;
  Rules recorded_;
  SnapshotInfo snapshot_;
  std::set<std::string> damaged_;
  /// The newest revision that a damaged snapshot shows to have been reached.
  std::uint64_t reached_ = 0;
  std::optional<JournalReader> journal_;
  std::deque<Entry> ahead_;
  std::uint64_t check_ = 0;
  const TickReport* report_ = nullptr;
  bool diverged_ = false;
};

}  // namespace orrery::server
