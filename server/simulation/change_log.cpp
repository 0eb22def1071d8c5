#include "simulation/change_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace orrery::server {

Refusal history_gone(std::string_view cause) {
  return {Code::out_of_range, fmt::format("{}; observe again with include_existing", cause)};
}

ChangeLog::ChangeLog(const Limits& limits, Clock clock, Metrics& metrics)
    : max_bytes_(limits.history_bytes),
      max_age_(limits.history_seconds),
      clock_(std::move(clock)),
      bytes_(metrics.history_bytes) {}

bool ChangeLog::append(Revision revision) {
  const Stamp stamp = revision.stamp;
  std::optional<Entry> entry;
  if (revision.has_news()) {
    std::size_t bytes = sizeof(Entry) + sizeof(Revision);
    for (const ChangeRun& change : revision.changes) bytes += change.rows.memory_bytes();
    entry = {std::make_shared<Revision>(std::move(revision)), bytes, clock_()};
  }
  std::unique_lock lock(mutex_);
  present_ = stamp;
  const bool released = !withholds_;
  if (released) released_ = stamp;
  if (!entry) return false;
  bytes_ += entry->bytes;
  entries_.push_back(*std::move(entry));
  lock.unlock();
  trim();
  return released;
}

void ChangeLog::withhold() {
  const std::lock_guard lock(mutex_);
  withholds_ = true;
}

bool ChangeLog::release(const Stamp& stamp) {
  const std::lock_guard lock(mutex_);
  if (stamp.revision <= released_.revision) return false;
  const std::uint64_t before = std::exchange(released_, stamp).revision;
  return !entries_.empty() && entries_.back().revision->stamp.revision > before;
}

void ChangeLog::trim() {
  const Time oldest_kept = clock_() - max_age_;
  std::vector<Entry> dropped;
  const std::lock_guard lock(mutex_);
  while (!entries_.empty()) {
    Entry& oldest = entries_.front();
    // The newest stays whatever its size, or no client could ever be told of it.
    const bool too_much = bytes_ > max_bytes_ && entries_.size() > 1;
    if (!too_much && oldest.time >= oldest_kept) break;
    dropped_through_ = oldest.revision->stamp.revision;
    bytes_ -= oldest.bytes;
    dropped.push_back(std::move(oldest));
    entries_.pop_front();
  }
}

void ChangeLog::require_after(const Stamp& stamp) {
  const std::lock_guard lock(mutex_);
  if (stamp.timeline != present_.timeline) {
    throw history_gone(fmt::format("the stamp is of timeline {}, and this is {}", stamp.timeline,
                                   present_.timeline));
  }
  if (stamp.revision > present_.revision) {
    throw history_gone(fmt::format("the stamp is of revision {}, and the latest is {}",
                                   stamp.revision, present_.revision));
  }
  require_kept(stamp);
}

void ChangeLog::require_kept(const Stamp& after) const {
  if (after.revision >= dropped_through_) return;
  throw history_gone(
      fmt::format("what followed revision {} is gone, since history is at most {} "
                  "bytes and {} s (limits.history_bytes, limits.history_seconds)",
                  after.revision, max_bytes_, max_age_.count()));
}

std::shared_ptr<const Revision> ChangeLog::Reader::peek() {
  const std::lock_guard lock(log_.mutex_);
  log_.require_kept(stamp_);
  const auto next =
      std::ranges::upper_bound(log_.entries_, stamp_.revision, {},
                               [](const Entry& e) { return e.revision->stamp.revision; });
  const Stamp& released = log_.released_;
  if (next != log_.entries_.end() && next->revision->stamp.revision <= released.revision) {
    return next->revision;
  }
  if (released.revision > stamp_.revision) stamp_ = released;
  return nullptr;
}

}  // namespace orrery::server
