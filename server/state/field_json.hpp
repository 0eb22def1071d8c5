// Fields and shapes as the players' schema spells them. See docs/protocol.md.
#pragma once

#include <orrery/type.hpp>
#include <span>
#include <string>

namespace orrery::server {

/// A client is given defaults only for what it sends.
enum class Defaults : std::uint8_t { left_out, given };

/// `precision` is left out if it is 0.
[[nodiscard]] std::string field_json(const Field& field, Defaults defaults, double precision = 0);
[[nodiscard]] std::string fields_json(std::span<const Field> fields, Defaults defaults);

/// Tells whether a value that was packed under one build can be read under another.
[[nodiscard]] std::uint64_t digest_of_layout(const Type& type);

}  // namespace orrery::server
