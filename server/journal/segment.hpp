// One file of the journal: a header, then records, each with a checksum.
//
// A power loss can keep any part of the unsynced data, so a good record after a bad one proves
// nothing. A seal does: it is an empty record, written only after a sync. A bad record before a
// seal is corruption, and one with no seal after it is a torn tail that was never acknowledged.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "journal/disk.hpp"
#include "state/record.hpp"

namespace orrery::server {

/// Writes and syncs the records of one segment.
class SegmentWriter {
 public:
  /// Creates a segment that starts with the records. When this or `append` returns, they are on
  /// disk. After an exception, the caller must start a new segment.
  SegmentWriter(Disk& disk, std::span<const Record> records);
  void append(std::span<const Record> records);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t timeline() const { return timeline_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  void write_records(File& file, std::span<const Record> records);
  void seal();
  void add_record(std::string_view payload);
  void write_out(File& file);

  std::string name_;
  std::unique_ptr<File> file_;
  std::uint64_t timeline_;
  std::uint64_t salt_;
  std::uint64_t size_ = 0;
  std::string buffer_;
};

/// Reads the records of one segment, and tells a torn tail from corruption.
class SegmentReader {
 public:
  /// This and `next` throw CorruptionError.
  SegmentReader(Disk& disk, std::uint64_t first_revision);

  /// Returns nullopt at the end, or at a torn tail.
  std::optional<Record> next();
  /// Reads what has been appended since the last read.
  void refresh();

  [[nodiscard]] std::uint64_t first_revision() const { return first_revision_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Where the next record starts.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }
  /// The end of the last seal that was read, and the records that were read after it.
  [[nodiscard]] std::uint64_t sealed_bytes() const { return sealed_bytes_; }
  [[nodiscard]] const std::vector<Record>& unsealed() const { return unsealed_; }

 private:
  void read_header();
  [[nodiscard]] std::optional<std::string_view> record_at(std::uint64_t offset) const;
  [[nodiscard]] bool sealed_later() const;
  [[noreturn]] void refuse(std::string_view reason) const;

  Disk& disk_;
  std::uint64_t first_revision_;
  std::string name_;
  std::string bytes_;
  std::uint64_t timeline_ = 0;
  std::uint64_t salt_ = 0;
  std::uint64_t offset_ = 0;
  std::uint64_t next_revision_;
  std::uint64_t sealed_bytes_ = 0;
  std::vector<Record> unsealed_;
};

}  // namespace orrery::server
