// Validates and compares schemas and their names.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "orrery/schema.hpp"

namespace orrery::detail {

inline constexpr std::size_t max_name_bytes = 128;

[[nodiscard]] bool is_identifier(std::string_view name);

/// Throws unless `name` is an identifier. `what` describes the name for the message, as in "a
/// type's name".
void require_identifier(std::string_view name, const std::string& what);

/// Strips the namespace from a name that a macro was given: "game::Health" becomes "Health".
[[nodiscard]] std::string_view unqualified(std::string_view name);

/// Checks a schema, and returns it with a shape for every field and its structs spelled with dots.
[[nodiscard]] Schema validated(Schema schema, std::size_t max_fields);

/// Describes the first difference between two valid schemas of one name, or returns an empty
/// string.
[[nodiscard]] std::string schema_difference(const Schema& known, const Schema& given);

}  // namespace orrery::detail
