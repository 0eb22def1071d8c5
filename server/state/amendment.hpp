#pragma once

#include <cstddef>
#include <map>
#include <orrery/value.hpp>

#include "state/value_edit.hpp"

namespace orrery::server {

/// A change to some fields of a relation that exists, without its source entity.
struct Amendment {
  const Type* type;
  Entity target;
  /// By the index of their field.
  std::map<std::size_t, ValueEdit> edits;
};

/// Applies edits to a value's fields. The edit of a plain scalar must be a Scalar.
void edit_fields(Value& value, const std::map<std::size_t, ValueEdit>& edits, ValueBudget& budget);

}  // namespace orrery::server
