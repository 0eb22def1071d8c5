#include "simulation/change_log.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orrery::server {

Refusal history_gone(std::string_view cause) {
  return {Code::out_of_range, fmt::format("{}; observe again with include_existing", cause)};
}

ChangeLog::ChangeLog(const Limits& limits, Clock clock, Metrics& metrics)
    : max_bytes_(limits.history_bytes),
      max_age_(limits.history_seconds),
      clock_(std::move(clock)),
      bytes_(metrics.history_bytes) {}

void ChangeLog::append(Revision revision) {
  if (revision.changes.empty()) {
    const std::lock_guard lock(mutex_);
    present_ = revision.stamp;
    return;
  }
  std::size_t bytes = sizeof(Entry) + sizeof(Revision);
  for (const ChangeRun& change : revision.changes) bytes += change.rows.memory_bytes();
  Entry entry{std::make_shared<Revision>(std::move(revision)), bytes, clock_()};
  {
    const std::lock_guard lock(mutex_);
    present_ = entry.revision->stamp;
    entries_.push_back(std::move(entry));
    bytes_ += bytes;
  }
  trim();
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
  if (next != log_.entries_.end()) return next->revision;
  stamp_ = log_.present_;
  return nullptr;
}

}  // namespace orrery::server
