#pragma once

#include <string>

#include "base/limits.hpp"

namespace google::protobuf {
class Message;
}

namespace orrery::server {

/// Throws INVALID_ARGUMENT if the bytes are malformed, or hold a field that this daemon does not
/// know: ignoring a term of a selector, say, would do something that the client did not ask for.
/// Throws RESOURCE_EXHAUSTED if the parsed message would be over `limits.decoded_bytes`.
void parse_request(const std::string& bytes, google::protobuf::Message& request,
                   const Limits& limits);

/// For the small requests of gRPC's standard services, whose later versions may add fields.
[[nodiscard]] bool parse_standard_request(const std::string& bytes, std::size_t max_bytes,
                                          google::protobuf::Message& request);

}  // namespace orrery::server
