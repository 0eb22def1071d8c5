// One file of the journal: a header, then records, each with a checksum.
//
// Power can fail after any part of what was not yet synced has reached the disk, so a good record
// behind a bad one proves nothing. What does is a seal: an empty record, written only after a sync.
// A bad record with a seal behind it is damage, and one with none is a tail that nobody was
// promised.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "journal/disk.hpp"
#include "state/record.hpp"

namespace orrery::server {

class SegmentWriter {
 public:
  /// Places a segment that starts with the records. When this or `append` returns, they are on
  /// disk. After a throw the segment must be left for a new one.
  SegmentWriter(Disk& disk, std::span<const Record> records);
  void append(std::span<const Record> records);

  [[nodiscard]] std::uint64_t timeline() const { return timeline_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  void write_records(File& file, std::span<const Record> records);
  void seal();
  void add_record(std::string_view payload);
  void write_out(File& file);

  std::unique_ptr<File> file_;
  std::uint64_t timeline_;
  std::uint64_t salt_;
  std::uint64_t size_ = 0;
  std::string buffer_;
};

class SegmentReader {
 public:
  /// This and `next` throw CorruptionError.
  SegmentReader(Disk& disk, std::uint64_t first_revision);

  /// Nothing at the end, or at a torn tail.
  std::optional<Record> next();
  /// Reads what has been appended since.
  void refresh();

  [[nodiscard]] std::uint64_t first_revision() const { return first_revision_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Where the next record starts.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }
  /// Where the last seal that was passed ends, and the records that have been read since.
  [[nodiscard]] std::uint64_t sealed_bytes() const { return sealed_bytes_; }
  [[nodiscard]] const std::vector<Record>& unsealed() const { return unsealed_; }

 private:
  void read_header();
  [[nodiscard]] std::optional<std::string_view> record_at(std::uint64_t offset) const;
  [[nodiscard]] bool sealed_later() const;
  [[noreturn]] void refuse(std::string_view flaw) const;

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
