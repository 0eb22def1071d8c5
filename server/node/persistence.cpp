#include "node/persistence.hpp"

#include <fmt/core.h>

#include <system_error>

#include "base/log.hpp"
#include "journal/framing.hpp"

namespace orrery::server {

Persistence::Persistence(const Settings& settings, Disk& disk, StateMachine& state,
                         const WireCodec& codec, const Threads& threads, Metrics& metrics,
                         Journal::Listener listener)
    : disk_(disk),
      state_(state),
      threads_(threads),
      metrics_(metrics),
      found_at_start_(disk),
      journal_(disk, settings.limits, metrics, threads.journal, std::move(listener)),
      snapshotter_(settings, disk, state, codec, journal_, threads, metrics) {}

bool Persistence::has_world() const {
  return !found_at_start_.snapshots.empty() || !found_at_start_.segments.empty();
}

void Persistence::remove_leftovers() {
  for (const std::string& name : found_at_start_.temporary_files) remove_if_possible(disk_, name);
  metrics_.data_dir_bytes = DirectoryListing(disk_).bytes;
}

void Persistence::continue_journal(std::uint64_t revision,
                                   const std::optional<SegmentReader>& last_segment) {
  journal_.start_after(revision);
  try {
    // The files that were read may have been placed by a daemon that died before it synced.
    disk_.sync();
  } catch (const std::system_error& error) {
    journal_.fail(note_disk_error(error, metrics_));
  }
  if (last_segment) rewrite_tail(revision, *last_segment);
}

// Records after the last seal are readable but may not be on disk. The last sync may have failed,
// so another sync cannot be trusted to persist them, and they are written again.
void Persistence::rewrite_tail(std::uint64_t revision, const SegmentReader& segment) {
  const std::vector<Record>& unsealed = segment.unsealed();
  journal_.start_after(revision - unsealed.size());
  for (const Record& record : unsealed) journal_.append(record, false);
  journal_.flush();

  const std::uint64_t torn_bytes = segment.size() - segment.offset();
  if (torn_bytes != 0 || segment.offset() == 0) {
    log::write(log::Level::warn, "the journal's tail was torn, and is trimmed",
               {{"file", disk_.path_of(segment.name())},
                {"offset", std::to_string(segment.offset())},
                {"bytes", std::to_string(torn_bytes)}});
  }
  const bool replaced = !unsealed.empty() && unsealed[0].stamp.revision == segment.first_revision();
  if (replaced || !journal_.failure().empty()) return;
  try {
    if (segment.offset() == 0) return disk_.remove(segment.name());
    if (segment.size() > segment.sealed_bytes())
      disk_.truncate(segment.name(), segment.sealed_bytes());
  } catch (const std::system_error& error) {
    // This is harmless, since readers take these records from the new segment.
    log::write(log::Level::warn, note_disk_error(error, metrics_));
  }
}

void Persistence::close() {
  try {
    repair_now();
    snapshotter_.take_now();
  } catch (const std::exception& error) {
    const std::uint64_t lost = state_.stamp().revision - journal_.synced_revision();
    log::write(log::Level::error,
               "there is no last snapshot, so the next start replays what the journal has",
               {{"error", error.what()}, {"revisions_not_on_disk", std::to_string(lost)}});
  }
}

void Persistence::hold_journal_until_written(std::shared_ptr<const WorldCopy> copy) {
  const std::uint64_t revision = copy->checkpoint.stamp.revision;
  journal_.cut();
  journal_.hold_after(revision);
  threads_.background([this, copy = std::move(copy)]() mutable {
    barrier_ = std::move(copy);
    journal_.flush();
    try {
      if (journal_.failure().empty()) write_barrier();
    } catch (const std::exception& error) {
      journal_.fail(error.what());
    }
  });
}

void Persistence::write_barrier() {
  if (!barrier_) return;
  snapshotter_.write(*barrier_);
  barrier_.reset();
  journal_.release();
}

void Persistence::repair(Journal::Waiter done) {
  threads_.background([this, done = std::move(done)] {
    const Status status = repair_now();
    threads_.tick([this, done, status] {
      if (!status.ok() || !snapshotter_.latest().name.empty()) return done(status);
      snapshotter_.request([done](const Status& written, const SnapshotInfo&) { done(written); });
    });
  });
}

Status Persistence::repair_now() {
  return journal_.repair([this] {
    write_barrier();
    // The operator may have swapped in an empty disk, where the journal needs a new snapshot.
    if (!disk_.list().contains(snapshotter_.latest().name)) snapshotter_.start_from({}, {});
  });
}

void Persistence::require_room_for_snapshot() {
  try {
    require_room(disk_, snapshotter_.latest().bytes + mebibyte);
  } catch (const std::system_error& error) {
    throw StatusError(Code::unavailable, fmt::format("a reload needs a snapshot, but {}",
                                                     note_disk_error(error, metrics_)));
  }
}

}  // namespace orrery::server
