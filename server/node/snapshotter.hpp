#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "base/threads.hpp"
#include "journal/build_store.hpp"
#include "journal/directory_listing.hpp"
#include "journal/journal.hpp"
#include "state/state_machine.hpp"

namespace orrery::server {

/// All that a snapshot is written from.
struct WorldCopy {
  Checkpoint checkpoint;
  host::Image image;
};

/// Decides when a snapshot is due, and takes it through its steps, one snapshot at a time:
///
///   background   allocates the memory for a copy
///   tick         copies the world, between two ticks
///   journal      syncs up to that revision, or an older snapshot could not reach this one
///   background   compresses and writes the copy, and prunes old files
///
/// Only the tick thread may use it, except where noted.
class Snapshotter {
 public:
  using Done = std::function<void(const Status&, const SnapshotInfo&)>;

  Snapshotter(const Settings& settings, Disk& disk, RecoveryFiles& files, Manifest& manifest,
              BuildStore& builds, StateMachine& state, Journal& journal, const Threads& threads,
              Metrics& metrics);

  /// Sets the snapshot that the world was restored from, and the damaged ones that were skipped.
  void start_from(const SnapshotInfo& snapshot, std::set<std::string> damaged);
  void on_second();
  /// Requests a snapshot of the present revision or a later one.
  void request(Done done = [](const Status&, const SnapshotInfo&) {});
  /// Takes a snapshot synchronously, unless the latest is of this revision. Throws on failure.
  void take_now();

  /// Writes the copy, on any thread, once the journal has synced its revision. Throws on failure.
  void write(const WorldCopy& copy);
  [[nodiscard]] SnapshotInfo latest() const;
  /// The error of the latest attempt, or an empty string.
  [[nodiscard]] std::string failure() const;
  /// The time spent copying since the last call.
  Duration take_pause() { return std::exchange(pause_, {}); }

 private:
  [[nodiscard]] bool up_to_date() const;
  void begin();
  void capture(const std::shared_ptr<WorldCopy>& copy);
  void finish(const Status& status);
  /// Runs one of the steps, and finishes with its failure if it throws.
  void attempt(const std::function<void()>& step);

  const Settings& settings_;
  Disk& disk_;
  RecoveryFiles& files_;
  Manifest& manifest_;
  BuildStore& builds_;
  StateMachine& state_;
  Journal& journal_;
  const Threads& threads_;
  Metrics& metrics_;

  bool busy_ = false;
  /// The callers that wait for the next copy, and for the copy that is being written.
  std::vector<Done> waiting_;
  std::vector<Done> in_progress_;
  std::uint64_t seconds_since_attempt_ = 0;
  std::uint64_t journal_bytes_at_capture_ = 0;
  Duration pause_{};

  mutable std::mutex mutex_;
  SnapshotInfo latest_;
  std::string failure_;
  std::set<std::string> damaged_;
};

}  // namespace orrery::server
