#include "durability/keeper.hpp"

#include <fmt/core.h>

#include <system_error>

#include "durability/replayer.hpp"
#include "log/log.hpp"
#include "store/framing.hpp"

namespace orrery::server {

Keeper::Keeper(const Settings& settings, Disk& disk, Simulation& simulation, ChangeLog& log,
               const Threads& threads, Metrics& metrics, Listener listener)
    : settings_(settings),
      disk_(disk),
      simulation_(simulation),
      log_(log),
      threads_(threads),
      metrics_(metrics),
      journal_(disk, settings.limits, metrics,
               {.wanted = [this] { threads_.journal([this] { journal_.flush(); }); },
                .synced =
                    [this, released = std::move(listener.released)](const Stamp& stamp) {
                      if (log_.release(stamp)) released();
                    },
                .failed = std::move(listener.failed)}),
      snapshotter_(settings, disk, simulation, journal_, threads, metrics) {}

void Keeper::open() {
  const Listing listing(disk_);
  if (listing.snapshots.empty() && listing.segments.empty()) {
    simulation_.start();
    journal_.start_after(simulation_.stamp().revision);
    begin_journal();
    snapshotter_.take_now();
  } else {
    recover();
  }
  for (const std::string& draft : listing.drafts) remove_if_possible(disk_, draft);
  metrics_.data_dir_bytes = Listing(disk_).bytes;
}

void Keeper::recover() {
  bool rules_changed = false;
  bool diverged = false;
  bool fell_back = false;
  {
    Replayer replayer(settings_, disk_, simulation_);
    replayer.recover();
    rules_changed = replayer.recorded_rules() != simulation_.game().rules;
    diverged = replayer.diverged();
    fell_back = !replayer.damaged_snapshots().empty();
    snapshotter_.start_from(replayer.snapshot(), replayer.damaged_snapshots());
    journal_.start_after(simulation_.stamp().revision);
    try {
      // The files that were read may have been placed by a daemon that died before it synced.
      disk_.sync();
    } catch (const std::system_error& error) {
      journal_.fail(note_disk_error(error, metrics_));
    }
    if (const auto& segment = replayer.last_segment()) take_over_tail(*segment);
  }
  begin_journal();
  if (rules_changed) simulation_.note_rules();
  // After a divergence, only a snapshot can bring this world back.
  if (diverged) return snapshotter_.take_now();
  if (rules_changed || fell_back) snapshotter_.request([](const Status&, const SnapshotInfo&) {});
}

// What follows the last seal can be read, yet may not be on disk, and no sync can be trusted to put
// it there, since the last may have failed. So it is written again.
void Keeper::take_over_tail(const SegmentReader& segment) {
  const std::vector<Entry>& unsealed = segment.unsealed();
  journal_.start_after(simulation_.stamp().revision - unsealed.size());
  for (const Entry& entry : unsealed) journal_.append(entry);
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
    // No reader will look at it again.
    log::write(log::Level::warn, note_disk_error(error, metrics_));
  }
}

void Keeper::begin_journal() {
  log_.withhold();
  simulation_.set_scribe([this](Entry entry) { journal_.append(std::move(entry)); });
}

void Keeper::close() {
  try {
    repair_now();
    snapshotter_.take_now();
  } catch (const std::exception& error) {
    const std::uint64_t lost = simulation_.stamp().revision - journal_.synced_revision();
    log::write(log::Level::error,
               "there is no last snapshot, so the next start replays what the journal has",
               {{"error", error.what()}, {"revisions_not_on_disk", std::to_string(lost)}});
  }
}

void Keeper::bar_until_written(std::shared_ptr<const WorldCopy> copy) {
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

void Keeper::write_barrier() {
  if (!barrier_) return;
  snapshotter_.write(*barrier_);
  barrier_.reset();
  journal_.release();
}

void Keeper::repair(Journal::Waiter done) {
  threads_.background([this, done = std::move(done)] {
    const Status status = repair_now();
    threads_.tick([this, done, status] {
      if (status.code != Code::ok || !snapshotter_.latest().name.empty()) return done(status);
      snapshotter_.request([done](const Status& written, const SnapshotInfo&) { done(written); });
    });
  });
}

Status Keeper::repair_now() {
  return journal_.repair([this] {
    write_barrier();
    // The mending may have been an empty disk, on which the journal would have nothing to follow.
    if (!disk_.list().contains(snapshotter_.latest().name)) snapshotter_.start_from({}, {});
  });
}

void Keeper::require_room_for_snapshot() {
  try {
    require_room(disk_, snapshotter_.latest().bytes + mebibyte);
  } catch (const std::system_error& error) {
    throw Refusal(Code::unavailable, fmt::format("a reload needs a snapshot, but {}",
                                                 note_disk_error(error, metrics_)));
  }
}

}  // namespace orrery::server
