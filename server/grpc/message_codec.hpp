#pragma once

#include <string>

#include "state/write.hpp"

namespace google::protobuf {
class Message;
}

namespace orrery::server {

/// Equal requests have equal fingerprints, in whatever order their maps were sent.
Fingerprint fingerprint_of(const google::protobuf::Message& request);

/// Throws RESOURCE_EXHAUSTED if it is too large for clients. `what` names it in the error.
std::string encode_response(const google::protobuf::Message& response, std::string_view what);

}  // namespace orrery::server
