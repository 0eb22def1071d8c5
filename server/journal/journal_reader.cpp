#include "journal/journal_reader.hpp"

#include <fmt/core.h>

#include "journal/directory_listing.hpp"
#include "journal/framing.hpp"

namespace orrery::server {

JournalReader::JournalReader(Disk& disk, std::uint64_t snapshot_revision)
    : disk_(disk), wanted_(snapshot_revision + 1), segments_(DirectoryListing(disk).segments) {}

std::optional<Record> JournalReader::next() {
  if (auto record = next_listed()) return record;
  // In this order, since a segment is complete once the next one is there.
  segments_ = DirectoryListing(disk_).segments;
  if (segment_ && segments_.contains(segment_->first_revision())) segment_->refresh();
  if (auto record = next_listed()) return record;
  require_no_gap();
  return std::nullopt;
}

std::optional<Record> JournalReader::next_listed() {
  const auto is_next = [&] {
    return segments_.contains(wanted_) && (!segment_ || segment_->first_revision() != wanted_);
  };
  // A live daemon may have pruned it since it was listed.
  if (is_next()) segments_ = DirectoryListing(disk_).segments;
  if (is_next()) segment_.emplace(disk_, wanted_);
  std::optional<Record> record = segment_ ? segment_->next() : std::nullopt;
  if (record) ++wanted_;
  return record;
}

void JournalReader::require_no_gap() const {
  const auto later = segments_.upper_bound(wanted_);
  if (later == segments_.end()) return;
  const std::string gap = fmt::format("revisions {} to {} are missing", wanted_, *later - 1);
  if (!segment_ || !segments_.contains(segment_->first_revision()))
    throw CorruptionError(fmt::format("{} is gone: {}", disk_.path_of(segment_name(wanted_)), gap));
  throw CorruptionError(
      fmt::format("{} is damaged at offset {}, or the segment after it is gone: {}",
                  disk_.path_of(segment_->name()), segment_->offset(), gap));
}

}  // namespace orrery::server
