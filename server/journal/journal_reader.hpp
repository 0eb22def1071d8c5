#pragma once

#include <optional>
#include <set>

#include "journal/segment.hpp"

namespace orrery::server {

/// Reads the records that follow a snapshot, from one segment to the next. A segment that starts at
/// the next revision takes precedence over the rest of the previous segment.
class JournalReader {
 public:
  JournalReader(Disk& disk, std::uint64_t snapshot_revision);

  /// Returns nullopt at the end, though a live daemon may append more. Throws CorruptionError.
  std::optional<Record> next();

  /// The segment that was read last, if any.
  [[nodiscard]] const std::optional<SegmentReader>& segment() const { return segment_; }

 private:
  std::optional<Record> next_listed();
  void require_no_gap() const;

  Disk& disk_;
  std::uint64_t next_revision_;
  std::set<std::uint64_t> segments_;
  std::optional<SegmentReader> segment_;
};

}  // namespace orrery::server
