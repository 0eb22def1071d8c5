#pragma once

#include <orrery/world.hpp>

#include "state/write.hpp"

namespace orrery::server {

/// Returns the value that an amendment changes. Throws NOT_FOUND if there is no such relation.
Value amended_relation(const World& world, Entity source, const Amendment& amendment);

/// Throws ABORTED unless each of the update's expectations holds.
void require_expectations(const World& world, const UpdateWrite& update);

}  // namespace orrery::server
