// The sizes of compound values. A packed value can be far smaller than either of its other forms.
#pragma once

#include <cstddef>
#include <orrery/packed.hpp>
#include <orrery/value.hpp>

namespace orrery::server {

/// Estimates `sizeof` the C++ type that has the shape. An empty optional takes its element's room.
std::size_t inline_bytes(const Shape& shape);

/// Estimates the memory that a game's own containers need for the value.
std::size_t memory_bytes(PackedView value);

/// The exact size of the value as an encoded google.protobuf.Value.
std::size_t wire_bytes(PackedView value);
/// The least that a whole value takes as an encoded Struct. Encoding it takes far more memory.
std::size_t min_wire_bytes(const Value& value);

/// How such a Value spells a map's key, and a float that is not finite.
std::string key_text(PackedView key);
std::string_view non_finite_name(double number);

}  // namespace orrery::server
