#include "node/snapshotter.hpp"

#include <fmt/core.h>

#include <ctime>

#include "base/log.hpp"
#include "journal/snapshot_file.hpp"

namespace orrery::server {

Snapshotter::Snapshotter(const Settings& settings, Disk& disk, RecoveryFiles& files,
                         Manifest& manifest, BuildStore& builds, StateMachine& state,
                         Journal& journal, const Threads& threads, Metrics& metrics)
    : settings_(settings),
      disk_(disk),
      files_(files),
      manifest_(manifest),
      builds_(builds),
      state_(state),
      journal_(journal),
      threads_(threads),
      metrics_(metrics) {}

void Snapshotter::start_from(const SnapshotInfo& snapshot, std::set<std::string> damaged) {
  files_.start_from(snapshot);
  const std::lock_guard lock(mutex_);
  latest_ = snapshot;
  metrics_.snapshot_bytes = snapshot.bytes;
  damaged_ = std::move(damaged);
}

bool Snapshotter::up_to_date() const { return latest().stamp.revision == state_.stamp().revision; }

void Snapshotter::on_second() {
  constexpr std::uint64_t retry_seconds = 10;
  ++seconds_since_attempt_;
  const bool due = seconds_since_attempt_ >= settings_.snapshot_seconds ||
                   (failure().empty() ? journal_.written_bytes() - journal_bytes_at_capture_ >=
                                            settings_.snapshot_journal_bytes
                                      : seconds_since_attempt_ >= retry_seconds);
  if (due && !busy_ && !up_to_date() && journal_.failure().empty()) begin();
}

void Snapshotter::request(Done done) {
  constexpr std::size_t max_waiting = 1024;
  if (waiting_.size() >= max_waiting) {
    return done({Code::resource_exhausted,
                 fmt::format("{} Snapshot calls wait, which is the limit", max_waiting)},
                {});
  }
  waiting_.push_back(std::move(done));
  if (!busy_) begin();
}

void Snapshotter::begin() {
  busy_ = true;
  if (up_to_date()) {
    in_progress_ = std::exchange(waiting_, {});
    return threads_.background([this] {
      attempt([&] {
        files_.require_intact();
        threads_.tick([this] { finish({}); });
      });
    });
  }
  seconds_since_attempt_ = 0;
  threads_.background([this, bytes = state_.estimate_image_bytes()] {
    attempt([&] {
      const auto copy = std::make_shared<WorldCopy>();
      copy->image.reserve(bytes);
      threads_.tick([this, copy] { attempt([&] { capture(copy); }); });
    });
  });
}

void Snapshotter::capture(const std::shared_ptr<WorldCopy>& copy) {
  in_progress_ = std::exchange(waiting_, {});
  journal_bytes_at_capture_ = journal_.written_bytes();
  const Time start = Time::clock::now();
  copy->checkpoint = state_.save(copy->image);
  const Duration pause = Time::clock::now() - start;
  pause_ += pause;
  metrics_.snapshot_pause.observe(pause);
  journal_.cut();
  journal_.when_synced(copy->checkpoint.stamp.revision, [this, copy](const Status& status) {
    threads_.background([this, copy, status] {
      attempt([&] {
        // Free the copy here, and not on whichever thread drops the last reference.
        if (const WorldCopy owned = std::move(*copy); status.ok()) write(owned);
        threads_.tick([this, status] { finish(status); });
      });
    });
  });
}

void Snapshotter::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    ++metrics_.snapshot_failures;
    const std::string why = note_disk_error(error, metrics_);
    log::write(log::Level::error, "a snapshot cannot be written", {{"error", why}});
    {
      const std::lock_guard lock(mutex_);
      failure_ = why;
    }
    const Status status{Code::unavailable, fmt::format("the snapshot cannot be written: {}", why)};
    threads_.tick([this, status] {
      if (in_progress_.empty()) in_progress_ = std::exchange(waiting_, {});
      finish(status);
    });
  }
}

void Snapshotter::finish(const Status& status) {
  busy_ = false;
  for (const Done& done : std::exchange(in_progress_, {})) done(status, latest());
  if (!waiting_.empty()) begin();
}

void Snapshotter::take_now() {
  if (up_to_date()) return;
  WorldCopy copy;
  copy.checkpoint = state_.save(copy.image);
  journal_.cut();
  journal_.flush();
  if (journal_.synced_revision() < copy.checkpoint.stamp.revision) {
    throw std::runtime_error(journal_.failure());
  }
  write(copy);
}

void Snapshotter::write(const WorldCopy& copy) {
  const Time start = Time::clock::now();
  builds_.store();
  manifest_.add(snapshot_name(copy.checkpoint.stamp));
  const SnapshotInfo info = write_snapshot(disk_, copy.checkpoint, copy.image.bytes());
  const Duration took = Time::clock::now() - start;
  metrics_.snapshot_duration.observe(took);
  ++metrics_.snapshots;
  metrics_.snapshot_bytes = info.bytes;
  metrics_.snapshot_unix_seconds = std::time(nullptr);
  log::write(log::Level::info, "snapshot written",
             {{"file", info.name}, {"bytes", std::to_string(info.bytes)}});

  const bool newest = info.stamp.revision >= latest().stamp.revision;
  if (newest) files_.start_from(info);
  std::unique_lock lock(mutex_);
  if (newest) latest_ = info;
  failure_.clear();
  damaged_.erase(info.name);
  const std::set<std::string> damaged = damaged_;
  lock.unlock();
  prune(disk_, settings_.snapshots_kept, damaged);
  builds_.prune();
  const DirectoryListing listing(disk_);
  manifest_.forget_pruned(listing);
  metrics_.data_dir_bytes = listing.bytes;
}

SnapshotInfo Snapshotter::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

std::string Snapshotter::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

}  // namespace orrery::server
