#pragma once

#include <optional>
#include <vector>

#include "orrery/type.hpp"

namespace orrery {

/// Names a component or a relation. A relation without a `target` matches any target.
struct Term {
  const Type* type = nullptr;
  std::optional<Entity> target{};

  friend bool operator==(const Term&, const Term&) = default;
};

/// Matches the entities that have the field's component, and for which `field op value` is true.
struct Comparison {
  enum class Op { equal, not_equal, less, less_equal, greater, greater_equal };

  FieldRef field;
  Op op = Op::equal;
  /// The value must have exactly the field's type, and a compound one is only equal or not. An
  /// optional scalar also takes a plain one, and then matches only if it has a value.
  Scalar value;
};

/// A query made at run time. It matches the entities that meet all of its terms.
struct Selector {
  std::vector<Term> all_of{};
  std::vector<Term> none_of{};
  std::vector<Comparison> where{};
  /// If set, only these can match. They are found directly, and come in the order of their ids.
  std::optional<std::vector<Entity>> entities{};

  [[nodiscard]] bool has_terms() const {
    return !all_of.empty() || !none_of.empty() || !where.empty() || entities;
  }
};

}  // namespace orrery
