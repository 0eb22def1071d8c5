#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/budget.hpp"
#include "base/metrics.hpp"
#include "base/status.hpp"
#include "base/threads.hpp"
#include "journal/manifest.hpp"
#include "journal/recovery_files.hpp"
#include "journal/segment.hpp"

namespace orrery::server {

/// What a record holds, apart from what it shares with the running game.
std::uint64_t memory_of(const Record& record);

/// Counts the error in the metrics if it is an I/O error, and returns its message.
std::string note_disk_error(const std::exception& error, Metrics& metrics);

/// The write-ahead journal, with group commit: the tick thread appends without waiting, and a flush
/// writes all queued records with one sync. Any thread may use it.
///
/// When the disk fails, what was not synced stays in memory, and `repair` writes it to a new
/// segment: the old one may hold a torn record, or pages that the kernel has given up on.
class Journal {
 public:
  /// Both are called on any thread.
  struct Listener {
    std::function<void(const Stamp&)> synced;
    std::function<void(const Status&)> failed;
  };
  /// Receives OK, or UNAVAILABLE with the cause.
  using Waiter = std::function<void(const Status&)>;

  Journal(Disk& disk, RecoveryFiles& files, Manifest& manifest, const Limits& limits,
          Metrics& metrics, Threads::Post flush_thread, Listener listener);

  /// Sets the last revision that is already on disk. Call it before the first `append`.
  void start_after(std::uint64_t revision);
  /// An urgent record starts a flush. Any other waits for the next one. A migration starts a new
  /// segment, so a backup that lists the segment lists the builds that were stored for it too.
  void append(Record record, bool urgent);
  /// Makes the next record start a new segment.
  void cut();
  /// Calls `waiter` at once, or on the thread that flushes.
  void when_synced(std::uint64_t revision, Waiter waiter);

  /// With nothing to write, it still fails the journal if a file that recovery needs has gone.
  void flush();
  void fail(const std::string& why);
  /// Calls `first`, and then tries again to write what failed. It stays failed if either throws.
  Status repair(const std::function<void()>& first);
  /// Ends a failure by calling `write_snapshot`, which must store the last revision that was
  /// appended, `last`. The records that wait are then dropped. It stays failed if that throws.
  Status restart_after(const Stamp& last, const std::function<void()>& write_snapshot);

  /// Why the journal cannot be written, or an empty string.
  [[nodiscard]] std::string failure() const;
  /// Throws UNAVAILABLE after a failure, and RESOURCE_EXHAUSTED if the disk is too far behind.
  void require_room_for(std::size_t request_bytes) const;
  /// Returns UNAVAILABLE after a failure, or if the disk is too far behind even for ticks.
  [[nodiscard]] Status admit_tick() const;
  [[nodiscard]] std::uint64_t synced_revision() const;
  [[nodiscard]] std::uint64_t written_bytes() const { return written_bytes_; }

 private:
  void request_flush(std::unique_lock<std::mutex>& lock);
  /// Calls `attempt` if the journal has failed, and makes the error that it returns or throws the
  /// new failure.
  Status end_failure(const std::function<std::string()>& attempt);
  /// These three need `disk_mutex_`. `write_batch` returns its error, or an empty string.
  std::string write_batch();
  [[nodiscard]] std::size_t next_run();
  void write_run(std::size_t count);

  Disk& disk_;
  RecoveryFiles& files_;
  Manifest& manifest_;
  Metrics& metrics_;
  Threads::Post flush_thread_;
  Listener listener_;
  Budget budget_;
  std::atomic<std::uint64_t> written_bytes_ = 0;

  /// Never held while the disk is used.
  mutable std::mutex mutex_;
  std::vector<Record> queue_;
  /// One for each record that is not yet synced, oldest first.
  std::deque<Lease> leases_;
  std::set<std::uint64_t> cuts_;
  std::uint64_t appended_ = 0;
  std::uint64_t synced_ = 0;
  std::multimap<std::uint64_t, std::pair<Waiter, Lease>> waiters_;
  std::string failure_;
  bool flush_requested_ = false;

  std::mutex disk_mutex_;
  /// The records that were taken from the queue and are not yet synced.
  std::vector<Record> batch_;
  std::optional<SegmentWriter> segment_;
};

}  // namespace orrery::server
