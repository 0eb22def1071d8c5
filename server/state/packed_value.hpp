// A whole value as players send and get it: each of its type's fields in turn, packed.
#pragma once

#include <orrery/value.hpp>
#include <span>

namespace orrery::server {

[[nodiscard]] Bytes pack_value(const Value& value);

/// These two throw INVALID_ARGUMENT, naming the field, unless game code can trust the bytes: they
/// are well formed, floats are finite, text is UTF-8 and enums have values that they allow.
void check_packed_value(const Type& type, std::span<const std::byte> bytes);
[[nodiscard]] Value unpack_value(const Type& type, std::span<const std::byte> bytes);

}  // namespace orrery::server
