#pragma once

#include <string>

#include "simulation/stamp.hpp"
#include "simulation/write.hpp"

namespace google::protobuf {
class Message;
}
namespace orrery::v1 {
class Stamp;
}

namespace orrery::server {

/// Throws INVALID_ARGUMENT if the bytes are malformed, or hold a field that this daemon does not
/// know: ignoring a term of a selector, say, would do something that the client did not ask for.
void parse_request(const std::string& bytes, google::protobuf::Message& request);

/// The same for equal requests, in whatever order their maps were sent.
Fingerprint fingerprint_of(const google::protobuf::Message& request);

/// Throws RESOURCE_EXHAUSTED if a client could not take it. `what` names it in the error.
std::string encode_response(const google::protobuf::Message& response, std::string_view what);

void encode_stamp(const Stamp& stamp, v1::Stamp& out);
Stamp decode_stamp(const v1::Stamp& stamp);

}  // namespace orrery::server
