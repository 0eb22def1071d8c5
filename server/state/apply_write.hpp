#pragma once

#include <orrery/world.hpp>

#include "state/write.hpp"

// Each function validates the whole write before it changes anything, so writes are atomic.

namespace orrery::server {

std::vector<Entity> apply_spawn(World& world, const SpawnWrite& spawn);
/// Returns the number of entities that were despawned.
std::uint64_t apply_despawn(World& world, const DespawnWrite& despawn);
void apply_cancel(World& world, const CancelTimerWrite& cancel);
void apply_update(World& world, const UpdateWrite& update);

[[noreturn]] void throw_not_alive(Entity entity);
/// Throws NOT_FOUND for the first entity that is not alive.
void require_alive(const World& world, std::span<const Entity> entities);

}  // namespace orrery::server
