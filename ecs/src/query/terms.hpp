#pragma once

#include "orrery/detail/signature.hpp"
#include "schema/type_registry.hpp"

namespace orrery::detail {

/// Throws unless every type in the selector belongs to the registry, and has a kind that fits its
/// term.
void require_valid(const Selector& selector, const TypeRegistry& registry);

/// Whether no archetype can match both sets of terms.
[[nodiscard]] bool disjoint(const Terms& a, const Terms& b);

}  // namespace orrery::detail
