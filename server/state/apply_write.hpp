#pragma once

#include <orrery/world.hpp>

#include "state/write.hpp"

// Each of these checks all that could refuse it before it changes anything, so that a write
// applies whole or not at all.

namespace orrery::server {

std::vector<Entity> apply_spawn(World& world, const SpawnWrite& spawn);
/// Returns how many died.
std::uint64_t apply_despawn(World& world, const DespawnWrite& despawn);
void apply_update(World& world, const UpdateWrite& update);

/// Throws NOT_FOUND for the first that is not.
void require_alive(const World& world, std::span<const Entity> entities);

}  // namespace orrery::server
