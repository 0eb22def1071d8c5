#pragma once

#include <optional>
#include <set>

#include "journal/segment.hpp"

namespace orrery::server {

/// Reads the records that follow a snapshot, from one segment to the next. Where a segment starts
/// with the revision that is wanted, that one counts, whatever else the one before it holds.
class JournalReader {
 public:
  JournalReader(Disk& disk, std::uint64_t snapshot_revision);

  /// Nothing at the end, though a live daemon may add more. Throws CorruptionError.
  std::optional<Record> next();

  /// The one that was read last, if any was.
  [[nodiscard]] const std::optional<SegmentReader>& segment() const { return segment_; }

 private:
  std::optional<Record> next_listed();
  void require_no_gap() const;

  Disk& disk_;
  std::uint64_t wanted_;
  std::set<std::uint64_t> segments_;
  std::optional<SegmentReader> segment_;
};

}  // namespace orrery::server
