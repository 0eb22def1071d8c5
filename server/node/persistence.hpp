#pragma once

#include <memory>

#include "node/snapshotter.hpp"

namespace orrery::server {

/// Owns a data directory's journal, snapshots and builds, and does the work that spans them. Only
/// the tick thread may use it, except where noted.
class Persistence {
 public:
  Persistence(const Settings& settings, Disk& disk, StateMachine& state, const Threads& threads,
              Metrics& metrics, Journal::Listener listener);

  [[nodiscard]] bool has_world() const;
  /// Continues the journal after a recovery that ended at `revision`. It blocks on the disk.
  void continue_journal(std::uint64_t revision, const std::optional<SegmentReader>& last_segment);
  /// Removes the temporary files that an earlier daemon left.
  void remove_leftovers();
  /// Syncs and writes a last snapshot, once the ticks have stopped for good. It blocks on the disk.
  /// Returns UNAVAILABLE, with the cause and what is lost, if it cannot.
  Status close();

  /// Retries a failed disk in the background, and writes the world out afresh if the directory has
  /// lost a file that it needs. `done` is called later, on the tick thread.
  void repair(Journal::Waiter done);
  /// Writes the build to the directory, and keeps it there while it is loaded. Throws UNAVAILABLE.
  /// It is for the background thread.
  void store_build(const LoadedPlugin& plugin);
  /// The same for a build that is not loaded yet, for as long as its bytes live. It is for any
  /// thread that may wait.
  void store_build(const StoredFile& build);
  /// Keeps the running builds in the directory. The second writes them too, and blocks on the disk.
  void keep_running_builds() { builds_.track(state_.game().plugins); }
  void store_running_builds();

  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] Manifest& manifest() { return manifest_; }
  [[nodiscard]] Snapshotter& snapshotter() { return snapshotter_; }

 private:
  void rewrite_tail(std::uint64_t revision, const SegmentReader& segment);
  void copy_and_write_afresh();
  /// Answers the calls of `repair`. Any thread may call it.
  void finish_repair(const Status& status);
  /// These two are for the background thread.
  Status write_held_records();
  Status write_afresh(const WorldCopy& copy);

  Disk& disk_;
  const StateMachine& state_;
  const Threads& threads_;
  Metrics& metrics_;
  const DirectoryListing found_at_start_;
  RecoveryFiles files_;
  Manifest manifest_;
  BuildStore builds_;
  Journal journal_;
  Snapshotter snapshotter_;
  /// The calls that wait for the repair that is under way.
  std::vector<Journal::Waiter> repairs_;
};

}  // namespace orrery::server
