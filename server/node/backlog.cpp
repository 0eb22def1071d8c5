#include "node/backlog.hpp"

#include "journal/journal.hpp"

namespace orrery::server {
namespace {

std::uint64_t bytes_held_by(const Backlog::Entry& entry) {
  std::uint64_t bytes = memory_of(entry.record);
  for (const StoredFile& build : entry.builds) bytes += build.bytes->size();
  if (const auto* config = std::get_if<Record::Migration>(&entry.record.cause)) {
    for (const Asset& asset : (*config)->assets) bytes += asset.content->size();
  }
  return bytes;
}

}  // namespace

void Backlog::start_after(std::uint64_t revision) {
  const std::lock_guard lock(mutex_);
  last_revision_ = revision;
}

void Backlog::append(Entry entry) {
  const std::lock_guard lock(mutex_);
  last_revision_ = entry.record.stamp.revision;
  bytes_ += bytes_held_by(entry);
  entries_.push_back(std::move(entry));
  for (; bytes_ > max_bytes_ && entries_.size() > 1; entries_.pop_front()) {
    bytes_ -= bytes_held_by(entries_.front());
  }
  metrics_.backlog_bytes = bytes_;
}

std::uint64_t Backlog::last_revision() const {
  const std::lock_guard lock(mutex_);
  return last_revision_;
}

bool Backlog::has_all_after(std::uint64_t revision) const {
  const std::lock_guard lock(mutex_);
  return revision >= dropped_through();
}

std::vector<Backlog::Entry> Backlog::read_after(std::uint64_t revision, std::size_t count) const {
  const std::lock_guard lock(mutex_);
  if (revision < dropped_through() || revision >= last_revision_) return {};
  const auto first = entries_.begin() + static_cast<std::ptrdiff_t>(revision - dropped_through());
  return {first, first + static_cast<std::ptrdiff_t>(std::min(count, last_revision_ - revision))};
}

std::optional<Stamp> Backlog::stamp_of(std::uint64_t revision) const {
  const std::lock_guard lock(mutex_);
  if (revision <= dropped_through() || revision > last_revision_) return std::nullopt;
  return entries_[revision - dropped_through() - 1].record.stamp;
}

}  // namespace orrery::server
