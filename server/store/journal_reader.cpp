#include "store/journal_reader.hpp"

#include <fmt/core.h>

#include "store/framing.hpp"
#include "store/listing.hpp"

namespace orrery::server {

JournalReader::JournalReader(Disk& disk, std::uint64_t snapshot_revision)
    : disk_(disk), wanted_(snapshot_revision + 1), segments_(Listing(disk).segments) {}

std::optional<Entry> JournalReader::next() {
  if (auto entry = next_listed()) return entry;
  // In this order, since a segment is complete once the next one is there.
  segments_ = Listing(disk_).segments;
  if (segment_ && segments_.contains(segment_->first_revision())) segment_->refresh();
  if (auto entry = next_listed()) return entry;
  require_no_gap();
  return std::nullopt;
}

std::optional<Entry> JournalReader::next_listed() {
  const auto is_next = [&] {
    return segments_.contains(wanted_) && (!segment_ || segment_->first_revision() != wanted_);
  };
  // A live daemon may have pruned it since it was listed.
  if (is_next()) segments_ = Listing(disk_).segments;
  if (is_next()) segment_.emplace(disk_, wanted_);
  std::optional<Entry> entry = segment_ ? segment_->next() : std::nullopt;
  if (entry) ++wanted_;
  return entry;
}

void JournalReader::require_no_gap() const {
  const auto later = segments_.upper_bound(wanted_);
  if (later == segments_.end()) return;
  const std::string gap = fmt::format("revisions {} to {} are missing", wanted_, *later - 1);
  if (!segment_ || !segments_.contains(segment_->first_revision()))
    throw Damage(fmt::format("{} is gone: {}", disk_.path_of(segment_name(wanted_)), gap));
  throw Damage(fmt::format("{} is damaged at offset {}, or the segment after it is gone: {}",
                           disk_.path_of(segment_->name()), segment_->offset(), gap));
}

}  // namespace orrery::server
