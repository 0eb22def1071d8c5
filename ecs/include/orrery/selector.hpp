#pragma once

#include <optional>
#include <vector>

#include "orrery/type.hpp"

namespace orrery {

/// A component, or a relation to one target or, with none given, to any.
struct Term {
  const Type* type = nullptr;
  std::optional<Entity> target{};

  friend bool operator==(const Term&, const Term&) = default;
};

/// Holds for entities that have the field's component and whose value compares so.
struct Comparison {
  enum class Op { equal, not_equal, less, less_equal, greater, greater_equal };

  FieldRef field;
  Op op = Op::equal;
  /// Of exactly the field's type.
  Scalar value;
};

/// A query made at run time. It matches the entities that meet all of its terms.
struct Selector {
  std::vector<Term> all_of{};
  std::vector<Term> none_of{};
  std::vector<Comparison> where{};
};

}  // namespace orrery
