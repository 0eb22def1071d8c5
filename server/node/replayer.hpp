#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "journal/journal_reader.hpp"
#include "journal/snapshot_file.hpp"
#include "node/build_selector.hpp"
#include "state/state_machine.hpp"

namespace orrery::server {

/// A replay whose result differs from the one that the journal recorded.
struct DivergenceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Restores a stored world from a snapshot and then the journal, each part under the config and the
/// builds that it was written with, as far as they can be had. It writes no file.
class Replayer {
 public:
  /// `state` must not have started, and must hold the game that the settings ask for.
  Replayer(const Settings& settings, Disk& disk, StateMachine& state, const WireCodec& codec,
           Publish publish, LoadBuild load_build);

  /// Has the world keep the builds and assets that it was written with, if the builds can be
  /// loaded. Call it first.
  void stay_with_recorded_builds() { stays_ = true; }
  void leave_recorded_builds() { stays_ = false; }
  /// Has `played` take each record that has been applied and came out the same.
  void on_played(std::function<void(const Record&)> played) { played_ = std::move(played); }
  void replay_to_end();
  /// Moves the recovered world into the game that the settings ask for, unless the journal ends
  /// with that game. The commit is new history, so it is the caller's to publish.
  [[nodiscard]] std::optional<Commit> migrate_to_configured();
  /// Replays to where that tick ended.
  void replay_to_tick(std::uint64_t tick);
  /// Replays the writes up to the next tick, and that tick. Returns OUT_OF_RANGE if there is no
  /// such tick yet.
  Status step();

  /// Leaves the journal, for a world that may have changed by other means. Call it before `play`.
  void continue_from_state();
  /// Applies a leader's next record. Throws `std::runtime_error`, and the world is then unusable.
  void play(const Record& record);

  [[nodiscard]] const SnapshotInfo& snapshot() const { return snapshot_; }
  [[nodiscard]] const std::set<std::string>& damaged_snapshots() const { return damaged_; }
  [[nodiscard]] const std::optional<SegmentReader>& last_segment() const {
    return journal_.value().segment();
  }
  [[nodiscard]] const AssetFiles& asset_files() const { return builds_.asset_files(); }
  /// A digest of the builds and asset files that the settings ask for.
  [[nodiscard]] std::uint64_t digest_of_configured_builds() const { return configured_digest_; }
  /// Whether `stay_with_recorded_builds` has kept the world from a migration.
  [[nodiscard]] bool stayed() const { return stayed_; }
  /// Whether a divergence was accepted.
  [[nodiscard]] bool diverged() const { return diverged_; }

 private:
  void restore(std::optional<std::uint64_t> tick);
  /// `next` is the record to replay first, if there is one.
  [[nodiscard]] Commit restore_before(const Record* next, const SnapshotFile& file);
  /// Returns the game to restore the snapshot into, or null for the state machine's own.
  [[nodiscard]] std::unique_ptr<Game> game_to_restore(const Record* next);
  [[nodiscard]] std::unique_ptr<SnapshotFile> read_snapshot(std::optional<std::uint64_t> tick);
  void skip_damaged(const SnapshotInfo& info, const std::exception& why);
  void replay(std::optional<std::uint64_t> tick);
  /// Returns null past the journal's end.
  [[nodiscard]] const Record* peek(std::size_t ahead = 0);
  void play_next();
  void apply_and_check(const Record& record);
  Commit apply(const Record& record);
  Commit apply_write(const Record& record);
  [[nodiscard]] bool upgraded_early() const;
  void diverge(const Record& record, const std::string& how);

  /// Makes that migration's config the recorded one, and returns the game for it.
  [[nodiscard]] std::unique_ptr<Game> game_after(const Record& migration);
  /// Says which of the running builds are not the ones that wrote the journal.
  [[nodiscard]] std::string plugin_changes() const;
  [[nodiscard]] std::string with_way_out(const host::DataLoss& loss) const;

  const Settings& settings_;
  Disk& disk_;
  StateMachine& state_;
  const WireCodec& codec_;
  Publish publish_;
  std::function<void(const Record&)> played_ = [](const Record&) {};
  /// The timeline of this run. Replayed records keep the timelines that they were made in.
  std::uint64_t timeline_;
  BuildSelector builds_;
  std::uint64_t configured_digest_;
  SimulationConfig recorded_;
  /// Whether the snapshot was restored straight into the game of the migration that comes next.
  bool migrated_early_ = false;
  bool stays_ = false;
  bool stayed_ = false;
  SnapshotInfo snapshot_;
  std::set<std::string> damaged_;
  /// The revision of the newest damaged snapshot, which the journal must reach.
  std::uint64_t damaged_revision_ = 0;
  std::optional<JournalReader> journal_;
  std::deque<Record> lookahead_;
  bool diverged_ = false;
};

}  // namespace orrery::server
