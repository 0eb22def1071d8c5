// What a schema must be like.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "orrery/schema.hpp"

namespace orrery::detail {

inline constexpr std::size_t max_name_bytes = 128;

/// Throws unless it is an identifier. `what` is "a type's name" or the like.
void require_identifier(std::string_view name, const std::string& what);

/// "Health" for "game::Health", as a macro may be given it.
[[nodiscard]] std::string_view unqualified(std::string_view name);

void require_valid(const Schema& schema, std::size_t max_fields);

/// The first thing in which two schemas of one name differ, or nothing.
[[nodiscard]] std::string schema_difference(const Schema& known, const Schema& given);

}  // namespace orrery::detail
