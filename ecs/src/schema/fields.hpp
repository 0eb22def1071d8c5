// Turns the fields that a schema declares into those that a Type numbers.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "orrery/shape.hpp"

namespace orrery::detail {

/// Gives a plain scalar its shape, and throws unless the default fits the shape. `what` names the
/// field for the message.
void complete(Field& field, const std::string& what);

/// Replaces each struct by its members, with dotted names.
[[nodiscard]] std::vector<Field> without_structs(std::span<const Field> fields);

/// Also spells out each array in turn, unless that would pass `max_flattened_fields`. Images hold a
/// column for each of the resulting fields, so this rule is part of the stored format.
[[nodiscard]] std::vector<Field> flattened(std::span<const Field> fields);

}  // namespace orrery::detail
