#include "grpc/request_parser.hpp"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message.h>

#include <algorithm>

#include "base/text.hpp"
#include "grpc/decode_context.hpp"

namespace orrery::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

/// The low three bits of a field's tag.
enum class WireType { varint = 0, fixed64 = 1, length_delimited = 2, fixed32 = 5 };

WireType wire_type_of(const FieldDescriptor& field) {
  switch (field.type()) {
    case FieldDescriptor::TYPE_DOUBLE:
    case FieldDescriptor::TYPE_FIXED64:
    case FieldDescriptor::TYPE_SFIXED64:
      return WireType::fixed64;
    case FieldDescriptor::TYPE_FLOAT:
    case FieldDescriptor::TYPE_FIXED32:
    case FieldDescriptor::TYPE_SFIXED32:
      return WireType::fixed32;
    case FieldDescriptor::TYPE_STRING:
    case FieldDescriptor::TYPE_BYTES:
    case FieldDescriptor::TYPE_MESSAGE:
      return WireType::length_delimited;
    default:
      return WireType::varint;
  }
}

/// Walks an encoded message before protobuf parses it. The parser has no bound on memory, although
/// two bytes can be a message that takes a hundred. It also keeps quiet about unknown fields, and
/// writes a line to standard error for each string that is not UTF-8.
struct RequestScan {
  static constexpr std::uint64_t message_bytes = 128;
  static constexpr std::uint64_t string_bytes = 48;
  static constexpr std::uint64_t number_bytes = 8;
  /// This matches protobuf's own recursion limit.
  static constexpr int max_depth = 100;

  /// Returns false at the first malformed byte, or once the estimate is over the limit.
  bool scan(std::string_view bytes, const Descriptor& type, int depth = 0) {
    google::protobuf::io::CodedInputStream stream(
        reinterpret_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
    while (stream.CurrentPosition() < std::ssize(bytes)) {
      const std::uint32_t tag = stream.ReadTag();
      if (tag == 0) return false;
      const auto wire = static_cast<WireType>(tag & 7);
      const FieldDescriptor* field = known_field(type, static_cast<int>(tag >> 3), wire);
      if (wire == WireType::length_delimited) {
        int size = 0;
        if (!stream.ReadVarintSizeAsInt(&size)) return false;
        const std::string_view content = bytes.substr(stream.CurrentPosition(), size);
        if (!stream.Skip(size) || !scan_content(content, field, depth)) return false;
      } else {
        std::uint64_t number = 0;
        const bool skipped = wire == WireType::varint ? stream.ReadVarint64(&number)
                             : wire == WireType::fixed64
                                 ? stream.Skip(8)
                                 : wire == WireType::fixed32 && stream.Skip(4);
        if (!skipped) return false;
        decoded_bytes += 2 * number_bytes;
      }
      if (decoded_bytes > limit) return false;
    }
    return true;
  }

  const FieldDescriptor* known_field(const Descriptor& type, int number, WireType wire) {
    const FieldDescriptor* field = type.FindFieldByNumber(number);
    if (field != nullptr && (wire == wire_type_of(*field) ||
                             (wire == WireType::length_delimited && field->is_packable()))) {
      return field;
    }
    if (unknown_field.empty()) {
      unknown_field = fmt::format("{} has a field numbered {}", type.full_name(), number);
    }
    return nullptr;
  }

  bool scan_content(std::string_view content, const FieldDescriptor* field, int depth) {
    if (field != nullptr && field->message_type() != nullptr) {
      decoded_bytes += message_bytes;
      return depth < max_depth && scan(content, *field->message_type(), depth + 1);
    }
    if (field != nullptr && field->is_packable()) {
      const auto ends_varint = [](char byte) { return (byte & 0x80) == 0; };
      decoded_bytes += wire_type_of(*field) == WireType::varint
                           ? number_bytes * std::ranges::count_if(content, ends_varint)
                           : content.size();
      return true;
    }
    decoded_bytes += string_bytes + content.size();
    return field == nullptr || field->type() != FieldDescriptor::TYPE_STRING || is_utf8(content);
  }

  std::uint64_t limit;
  std::uint64_t decoded_bytes = 0;
  /// Describes the first unknown field, if there is one.
  std::string unknown_field;
};

}  // namespace

void parse_request(const std::string& bytes, google::protobuf::Message& request,
                   const Limits& limits) {
  const Descriptor& type = *request.GetDescriptor();
  RequestScan scan{limits.decoded_bytes};
  const bool well_formed = scan.scan(bytes, type);
  if (scan.decoded_bytes > scan.limit) {
    throw StatusError(Code::resource_exhausted,
                      fmt::format("once decoded, this {} would take more than the limit of {} "
                                  "bytes (limits.decoded_bytes); split it",
                                  type.name(), limits.decoded_bytes));
  }
  if (!well_formed || !request.ParseFromString(bytes)) {
    refuse("the {} is malformed, nests over 100 deep, or has a string that is not UTF-8",
           type.full_name());
  }
  if (!scan.unknown_field.empty())
    refuse("{}, which this daemon does not know", scan.unknown_field);
}

bool parse_standard_request(const std::string& bytes, std::size_t max_bytes,
                            google::protobuf::Message& request) {
  return bytes.size() <= max_bytes && RequestScan{mebibyte}.scan(bytes, *request.GetDescriptor()) &&
         request.ParseFromString(bytes);
}

}  // namespace orrery::server
