#include "grpc/message_codec.hpp"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>
#include <xxhash.h>

#include "base/call.hpp"

namespace orrery::server {

using google::protobuf::Message;

Fingerprint fingerprint_of(const Message& request) {
  std::string bytes = std::string(request.GetTypeName()) + '\0';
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

}  // namespace orrery::server
