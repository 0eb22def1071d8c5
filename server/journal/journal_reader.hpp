#pragma once

#include <fmt/core.h>

#include <optional>
#include <set>

#include "journal/directory_listing.hpp"
#include "journal/framing.hpp"
#include "journal/segment.hpp"

namespace orrery::server {

/// Reads the records that follow a snapshot, from one segment to the next. A segment that starts at
/// the next revision takes precedence over the rest of the previous segment.
class JournalReader {
 public:
  JournalReader(Disk& disk, std::uint64_t snapshot_revision)
      : disk_(disk),
        next_revision_(snapshot_revision + 1),
        segments_(DirectoryListing(disk).segments) {}

  /// Returns nullopt at the end, though a live daemon may append more. Throws CorruptionError.
  std::optional<Record> next() {
    if (auto record = next_listed()) return record;
    // List before refreshing, since a segment is complete once its successor exists.
    segments_ = DirectoryListing(disk_).segments;
    if (segment_ && segments_.contains(segment_->first_revision())) segment_->refresh();
    if (auto record = next_listed()) return record;
    require_no_gap();
    return std::nullopt;
  }

  /// The segment that was read last, if any.
  [[nodiscard]] const std::optional<SegmentReader>& segment() const { return segment_; }

 private:
  std::optional<Record> next_listed() {
    const auto is_next = [&] {
      return segments_.contains(next_revision_) &&
             (!segment_ || segment_->first_revision() != next_revision_);
    };
    // A live daemon may have pruned the segment since it was listed.
    if (is_next()) segments_ = DirectoryListing(disk_).segments;
    if (is_next()) segment_.emplace(disk_, next_revision_);
    std::optional<Record> record = segment_ ? segment_->next() : std::nullopt;
    if (record) ++next_revision_;
    return record;
  }

  void require_no_gap() const {
    const auto later = segments_.upper_bound(next_revision_);
    if (later == segments_.end()) return;
    const std::string gap =
        fmt::format("revisions {} to {} are missing", next_revision_, *later - 1);
    if (!segment_ || !segments_.contains(segment_->first_revision()))
      throw CorruptionError(
          fmt::format("{} is gone: {}", disk_.path_of(segment_name(next_revision_)), gap));
    throw CorruptionError(
        fmt::format("{} is damaged at offset {}, or the segment after it is gone: {}",
                    disk_.path_of(segment_->name()), segment_->offset(), gap));
  }

  Disk& disk_;
  std::uint64_t next_revision_;
  std::set<std::uint64_t> segments_;
  std::optional<SegmentReader> segment_;
};

}  // namespace orrery::server
