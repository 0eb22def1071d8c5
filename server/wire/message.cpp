#include "wire/message.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <orrery/v1/types.pb.h>
#include <xxhash.h>

#include "call/call.hpp"
#include "wire/decoding.hpp"

namespace orrery::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

void refuse_unknown_fields(const Message& message) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  const auto& unknown = reflection.GetUnknownFields(message);
  if (!unknown.empty()) {
    refuse("{} has a field numbered {}, which this daemon does not know", message.GetTypeName(),
           unknown.field(0).number());
  }
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) {
      refuse_unknown_fields(reflection.GetMessage(message, field));
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      refuse_unknown_fields(reflection.GetRepeatedMessage(message, field, i));
    }
  }
}

}  // namespace

void parse_request(const std::string& bytes, Message& request) {
  if (!request.ParseFromString(bytes)) {
    refuse("the {} is malformed, nests over 100 deep, or has a string that is not UTF-8",
           request.GetTypeName());
  }
  // Reflection copies every map that it looks into, so it is kept for finding the culprit.
  const std::size_t size = request.ByteSizeLong();
  request.DiscardUnknownFields();
  if (request.ByteSizeLong() == size) return;
  request.ParseFromString(bytes);
  refuse_unknown_fields(request);
}

Fingerprint fingerprint_of(const Message& request) {
  std::string bytes = request.GetTypeName() + '\0';
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&stream);
  }
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::string encode_response(const Message& response, std::string_view what) {
  std::string bytes = response.SerializeAsString();
  require_at_most(bytes.size(), max_response_bytes, fmt::format("the size in bytes of {}", what));
  return bytes;
}

void encode_stamp(const Stamp& stamp, v1::Stamp& out) {
  out.set_timeline(stamp.timeline);
  out.set_revision(stamp.revision);
  out.set_tick(stamp.tick);
  out.set_schema_version(stamp.schema_version);
}

Stamp decode_stamp(const v1::Stamp& stamp) {
  return {stamp.timeline(), stamp.revision(), stamp.tick(), stamp.schema_version()};
}

}  // namespace orrery::server
