#pragma once

#include <google/protobuf/struct.pb.h>

#include <map>
#include <orrery/value.hpp>

#include "base/limits.hpp"

namespace orrery::server {

/// The fields that a Struct gives, by their index in the type. Nesting may be spelled with objects
/// and lists, or with dots in a key.
std::map<std::size_t, Scalar> decode_struct(const google::protobuf::Struct& object,
                                            const Type& type, const Limits& limits);

void encode_struct(const Value& value, google::protobuf::Struct& out);

}  // namespace orrery::server
