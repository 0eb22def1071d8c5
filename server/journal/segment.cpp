#include "journal/segment.hpp"

#include <fmt/core.h>

#include <random>

#include "journal/directory_listing.hpp"
#include "journal/encoding.hpp"
#include "journal/framing.hpp"

namespace orrery::server {
namespace {

constexpr Signature segment_signature{"ORRYJRNL"};
constexpr std::size_t segment_header_bytes = Signature::size + 32;
constexpr std::size_t record_header_bytes = 12;

/// The salt is hidden from clients, so that no request can contain bytes that pass for a seal.
std::uint64_t new_salt() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>()(entropy);
}

}  // namespace

SegmentWriter::SegmentWriter(Disk& disk, std::span<const Record> records)
    : name_(segment_name(records[0].stamp.revision)),
      timeline_(records[0].stamp.timeline),
      salt_(new_salt()),
      buffer_(segment_signature.bytes()) {
  for (const std::uint64_t number : {timeline_, records[0].stamp.revision, salt_}) {
    append_number(buffer_, number);
  }
  append_number(buffer_, checksum_of(buffer_));
  file_ = write_atomically(disk, name_, [&](File& file) { write_records(file, records); });
  seal();
}

void SegmentWriter::append(std::span<const Record> records) {
  write_records(*file_, records);
  file_->sync();
  seal();
}

void SegmentWriter::write_records(File& file, std::span<const Record> records) {
  for (const Record& record : records) {
    add_record(encode_record(record));
    if (buffer_.size() >= mebibyte) write_out(file);
  }
  write_out(file);
}

void SegmentWriter::seal() {
  add_record({});
  write_out(*file_);
}

void SegmentWriter::add_record(std::string_view payload) {
  const std::uint64_t offset = size_ + buffer_.size();
  append_number(buffer_, static_cast<std::uint32_t>(payload.size()));
  append_number(buffer_, checksum_of(payload, salt_ + offset));
  buffer_ += payload;
}

void SegmentWriter::write_out(File& file) {
  const std::string bytes = std::exchange(buffer_, {});
  file.write(bytes);
  size_ += bytes.size();
}

SegmentReader::SegmentReader(Disk& disk, std::uint64_t first_revision)
    : disk_(disk),
      first_revision_(first_revision),
      name_(segment_name(first_revision)),
      next_revision_(first_revision) {
  refresh();
}

void SegmentReader::refresh() {
  // A tail that was torn may have been trimmed since.
  bytes_.resize(offset_);
  bytes_ += disk_.read(name_, offset_);
  if (offset_ == 0 && bytes_.size() >= segment_header_bytes) read_header();
}

void SegmentReader::read_header() {
  const std::string_view header = std::string_view(bytes_).substr(0, segment_header_bytes - 8);
  if (!segment_signature.format_of(bytes_, disk_.path_of(name_)) ||
      number_at<std::uint64_t>(bytes_, header.size()) != checksum_of(header)) {
    refuse("its header is damaged");
  }
  if (number_at<std::uint64_t>(header, Signature::size + 8) != first_revision_) {
    refuse("it has another segment's name");
  }
  timeline_ = number_at<std::uint64_t>(header, Signature::size);
  salt_ = number_at<std::uint64_t>(header, Signature::size + 16);
  sealed_bytes_ = offset_ = segment_header_bytes;
}

std::optional<std::string_view> SegmentReader::record_at(std::uint64_t offset) const {
  if (bytes_.size() - offset < record_header_bytes) return std::nullopt;
  const auto size = number_at<std::uint32_t>(bytes_, offset);
  const auto payload = std::string_view(bytes_).substr(offset + record_header_bytes, size);
  const bool intact = payload.size() == size && number_at<std::uint64_t>(bytes_, offset + 4) ==
                                                    checksum_of(payload, salt_ + offset);
  return intact ? std::optional(payload) : std::nullopt;
}

bool SegmentReader::sealed_later() const {
  for (std::uint64_t at = offset_ + 1; at + record_header_bytes <= bytes_.size(); ++at) {
    if (number_at<std::uint32_t>(bytes_, at) == 0 && record_at(at)) return true;
  }
  return false;
}

std::optional<Record> SegmentReader::next() {
  if (offset_ == 0) return std::nullopt;
  while (const std::optional<std::string_view> payload = record_at(offset_)) {
    if (payload->empty()) {
      sealed_bytes_ = offset_ += record_header_bytes;
      unsealed_.clear();
      continue;
    }
    std::optional<Record> record = decode_record(*payload);
    if (!record || record->stamp.revision != next_revision_) refuse("a record is malformed");
    record->stamp.timeline = timeline_;
    offset_ += record_header_bytes + payload->size();
    ++next_revision_;
    unsealed_.push_back(*record);
    return record;
  }
  if (sealed_later()) refuse("a record that was synced does not match its checksum");
  return std::nullopt;
}

void SegmentReader::refuse(std::string_view reason) const {
  throw CorruptionError(
      fmt::format("{} is damaged at offset {}: {}", disk_.path_of(name_), offset_, reason));
}

}  // namespace orrery::server
