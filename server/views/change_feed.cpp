#include "views/change_feed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace orrery::server {

ChangeFeed::ChangeFeed(const Limits& limits, Clock clock, Metrics& metrics)
    : max_age_(limits.history_seconds),
      clock_(std::move(clock)),
      budget_(metrics.history_bytes, limits.history_bytes, "changes", "limits.history_bytes") {}

void ChangeFeed::start_at(const Stamp& stamp) {
  const std::lock_guard lock(mutex_);
  present_ = durable_ = stamp;
}

bool ChangeFeed::append(ChangeSet changes) {
  const Stamp stamp = changes.stamp;
  Entry entry;
  if (!changes.empty()) {
    std::size_t bytes = sizeof(Entry) + sizeof(ChangeSet);
    for (const ChangeRun& run : changes.changes) bytes += run.rows.memory_bytes();
    entry = {std::make_shared<ChangeSet>(std::move(changes)), budget_.overdraw(bytes), clock_()};
  }
  std::unique_lock lock(mutex_);
  present_ = stamp;
  if (!entry.changes) return false;
  entries_.push_back(std::move(entry));
  const bool readable = stamp.revision <= durable_.revision;
  lock.unlock();
  trim();
  return readable;
}

bool ChangeFeed::mark_durable(const Stamp& stamp) {
  const std::lock_guard lock(mutex_);
  if (stamp.revision <= durable_.revision) return false;
  const std::uint64_t before = std::exchange(durable_, stamp).revision;
  return !entries_.empty() && entries_.back().changes->stamp.revision > before;
}

void ChangeFeed::trim() {
  const Time oldest_kept = clock_() - max_age_;
  std::vector<std::shared_ptr<const ChangeSet>> dropped;
  const std::lock_guard lock(mutex_);
  for (; !entries_.empty(); entries_.pop_front()) {
    Entry& oldest = entries_.front();
    // The newest stays whatever its size, or no client could ever be told of it.
    const bool over_budget = budget_.used() > budget_.limit() && entries_.size() > 1;
    if (!over_budget && oldest.time >= oldest_kept) break;
    dropped_through_ = oldest.changes->stamp.revision;
    dropped.push_back(std::move(oldest.changes));
  }
}

void ChangeFeed::require_history_after(const Stamp& stamp) {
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

void ChangeFeed::require_kept(const Stamp& after) const {
  if (after.revision >= dropped_through_) return;
  throw history_gone(
      fmt::format("what followed revision {} is gone, since history is at most {} "
                  "bytes and {} s (limits.history_bytes, limits.history_seconds)",
                  after.revision, budget_.limit(), max_age_.count()));
}

std::shared_ptr<const ChangeSet> ChangeFeed::Reader::peek() {
  const std::lock_guard lock(feed_.mutex_);
  feed_.require_kept(stamp_);
  const Stamp& end = std::ranges::min(feed_.present_, feed_.durable_, {}, &Stamp::revision);
  const auto next =
      std::ranges::upper_bound(feed_.entries_, stamp_.revision, {},
                               [](const Entry& entry) { return entry.changes->stamp.revision; });
  if (next != feed_.entries_.end() && next->changes->stamp.revision <= end.revision) {
    return next->changes;
  }
  if (end.revision > stamp_.revision) stamp_ = end;
  return nullptr;
}

}  // namespace orrery::server
