#include "simulation/change_log.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "call/status.hpp"

namespace orrery::server {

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
    const std::uint64_t revision = oldest.revision->stamp.revision;
    const bool needed = !readers_.empty() && *readers_.begin() < revision;
    // The newest stays whatever its size, or no client could ever be told of it.
    const bool too_much = bytes_ > max_bytes_ && entries_.size() > 1;
    if (needed && !too_much && oldest.time >= oldest_kept) break;
    dropped_through_ = revision;
    bytes_ -= oldest.bytes;
    dropped.push_back(std::move(oldest));
    entries_.pop_front();
  }
}

ChangeLog::Reader::Reader(ChangeLog& log) : log_(log) {
  const std::lock_guard lock(log_.mutex_);
  stamp_ = log_.present_;
  position_ = log_.readers_.insert(stamp_.revision);
}

ChangeLog::Reader::~Reader() {
  const std::lock_guard lock(log_.mutex_);
  log_.readers_.erase(position_);
}

std::shared_ptr<const Revision> ChangeLog::Reader::peek() {
  const std::lock_guard lock(log_.mutex_);
  if (stamp_.revision < log_.dropped_through_) {
    throw Refusal(Code::out_of_range,
                  fmt::format("the client fell behind: what followed revision {} is gone, since "
                              "history is at most {} bytes and {} s (limits.history_bytes, "
                              "limits.history_seconds); observe again with include_existing",
                              stamp_.revision, log_.max_bytes_, log_.max_age_.count()));
  }
  const auto next =
      std::ranges::upper_bound(log_.entries_, stamp_.revision, {},
                               [](const Entry& e) { return e.revision->stamp.revision; });
  if (next != log_.entries_.end()) return next->revision;
  move_to(log_.present_);
  return nullptr;
}

void ChangeLog::Reader::pass(const Revision& revision) {
  {
    const std::lock_guard lock(log_.mutex_);
    move_to(revision.stamp);
  }
  log_.trim();
}

void ChangeLog::Reader::move_to(const Stamp& stamp) {
  stamp_ = stamp;
  auto node = log_.readers_.extract(position_);
  node.value() = stamp.revision;
  position_ = log_.readers_.insert(std::move(node));
}

}  // namespace orrery::server
