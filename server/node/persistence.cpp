#include "node/persistence.hpp"

#include <fmt/core.h>

#include <system_error>

#include "base/log.hpp"
#include "journal/framing.hpp"

namespace orrery::server {

Persistence::Persistence(const Settings& settings, Disk& disk, StateMachine& state,
                         const Threads& threads, Metrics& metrics, Journal::Listener listener)
    : disk_(disk),
      state_(state),
      threads_(threads),
      metrics_(metrics),
      found_at_start_(disk),
      files_(disk),
      manifest_(disk),
      builds_(disk, files_),
      journal_(disk, files_, manifest_, settings.limits, metrics, threads.journal,
               std::move(listener)),
      snapshotter_(settings, disk, files_, manifest_, builds_, state, journal_, threads, metrics) {
  builds_.track(state.game().plugins);
}

bool Persistence::has_world() const { return found_at_start_.has_world(); }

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
  store_running_builds();
  if (last_segment) rewrite_tail(revision, *last_segment);
  const std::uint64_t restored = snapshotter_.latest().stamp.revision;
  const std::map<std::string, std::uint64_t> sizes = disk_.list();
  for (const std::uint64_t first : found_at_start_.segments) {
    if (first <= restored || first > revision) continue;
    const auto found = sizes.find(segment_name(first));
    files_.add(segment_name(first), found == sizes.end() ? 0 : found->second);
  }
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

// A stop never takes a new directory: one that was removed may be meant for a new world.
Status Persistence::close() try {
  journal_.flush();
  if (!journal_.failure().empty()) {
    disk_.require_held();
    Status status;
    if (files_.intact()) {
      status = write_held_records();
    } else {
      WorldCopy copy;
      copy.checkpoint = state_.save(copy.image);
      status = write_afresh(copy);
    }
    if (!status.ok()) throw std::runtime_error(journal_.failure());
  }
  snapshotter_.take_now();
  files_.require_intact();
  return {};
} catch (const std::exception& error) {
  const std::uint64_t unsynced = state_.stamp().revision - journal_.synced_revision();
  std::string loss = "The next start replays the journal, which has every revision";
  if (unsynced != 0) loss = fmt::format("The journal may lack the last {} revisions", unsynced);
  if (!files_.intact()) loss = "The data directory does not hold this world";
  return {Code::unavailable,
          fmt::format("the last snapshot cannot be written: {}. {}", error.what(), loss)};
}

void Persistence::repair(Journal::Waiter done) {
  repairs_.push_back(std::move(done));
  if (repairs_.size() > 1) return;
  threads_.background([this] {
    try {
      disk_.reopen();
    } catch (const std::exception& error) {
      return finish_repair({Code::unavailable, error.what()});
    }
    if (files_.intact()) return finish_repair(write_held_records());
    threads_.tick([this] { copy_and_write_afresh(); });
  });
}

// The world cannot change while the journal has failed, so the copy stays the last revision.
void Persistence::copy_and_write_afresh() try {
  const auto copy = std::make_shared<WorldCopy>();
  copy->checkpoint = state_.save(copy->image);
  threads_.background([this, copy] { finish_repair(write_afresh(*copy)); });
} catch (const std::exception& error) {
  finish_repair({Code::unavailable, fmt::format("the world cannot be copied: {}", error.what())});
}

void Persistence::finish_repair(const Status& status) {
  threads_.tick([this, status] {
    for (const Journal::Waiter& done : std::exchange(repairs_, {})) done(status);
  });
}

Status Persistence::write_held_records() {
  return journal_.repair([this] { builds_.store(); });
}

Status Persistence::write_afresh(const WorldCopy& copy) {
  return journal_.restart_after(copy.checkpoint.stamp, [&] {
    snapshotter_.write(copy);
    files_.require_intact();
  });
}

void Persistence::store_running_builds() {
  keep_running_builds();
  if (!journal_.failure().empty()) return;
  try {
    builds_.store();
  } catch (const std::system_error& error) {
    journal_.fail(note_disk_error(error, metrics_));
  }
}

void Persistence::store_build(const LoadedPlugin& plugin) {
  keep_running_builds();
  store_build(stored_build_of(plugin));
}

void Persistence::store_build(const StoredFile& build) {
  try {
    builds_.track(build);
    builds_.store();
  } catch (const std::system_error& error) {
    throw StatusError(Code::unavailable, fmt::format("the new build cannot be stored: {}",
                                                     note_disk_error(error, metrics_)));
  }
}

}  // namespace orrery::server
