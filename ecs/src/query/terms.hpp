#pragma once

#include "orrery/detail/signature.hpp"
#include "schema/type_registry.hpp"

namespace orrery::detail {

/// Throws unless its types are the registry's, and of kinds that fit their terms.
void require_valid(const Selector& selector, const TypeRegistry& registry);

/// Whether no archetype can match both.
[[nodiscard]] bool disjoint(const Terms& a, const Terms& b);

}  // namespace orrery::detail
