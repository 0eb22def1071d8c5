#pragma once

#include <span>

#include "orrery/patch.hpp"

namespace orrery::detail {

class Storage;

/// Returns a patch of whole fields that has the effect which `patch` would have now. A write by
/// path may not fit the value that it meets, so it is resolved before any change.
///
/// Paths start from the entity's value, or from the resource's. They start from the default for an
/// entity that lacks the component, and, as for a spawn, if there are no entities.
[[nodiscard]] Patch resolve_paths(const Storage& storage, std::span<const Entity> entities,
                                  const Patch& patch);

}  // namespace orrery::detail
