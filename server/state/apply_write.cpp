#include "state/apply_write.hpp"

#include <fmt/core.h>

#include "base/status.hpp"

namespace orrery::server {
namespace {

void require_targets(const World& world, std::span<const RelationValue> links) {
  for (const RelationValue& link : links) {
    if (world.alive(link.target)) continue;
    throw StatusError(Code::not_found, fmt::format("entity {}, the target of {}, is not alive",
                                                   link.target.id(), link.value.type().name()));
  }
}

void require_expectations(const World& world, const UpdateWrite& update) {
  for (const Comparison& comparison : update.expect) {
    const Selector selector{.where = {comparison}};
    for (const Entity entity : update.entities) {
      if (world.matches(entity, selector)) continue;
      throw StatusError(
          Code::aborted,
          fmt::format("the expectation on {}.{} does not hold for entity {}",
                      comparison.field.type->name(), comparison.field.field().name, entity.id()));
    }
  }
}

void relate_all(World& world, std::span<const Entity> sources,
                std::span<const RelationValue> links) {
  for (const RelationValue& link : links) {
    for (const Entity source : sources) world.relate(source, link.target, link.value);
  }
}

void unrelate_all(World& world, std::span<const Entity> sources, const Term& pattern) {
  if (!pattern.target) return world.remove_many(sources, *pattern.type);
  if (!world.alive(*pattern.target)) return;
  for (const Entity source : sources) world.unrelate(source, *pattern.target, *pattern.type);
}

}  // namespace

void require_alive(const World& world, std::span<const Entity> entities) {
  for (const Entity entity : entities) {
    if (world.alive(entity)) continue;
    throw StatusError(Code::not_found, fmt::format("entity {} is not alive", entity.id()));
  }
}

std::vector<Entity> apply_spawn(World& world, const SpawnWrite& spawn) {
  require_targets(world, spawn.relations);
  std::vector<Entity> entities = world.spawn_many(spawn.count, spawn.components);
  relate_all(world, entities, spawn.relations);
  return entities;
}

std::uint64_t apply_despawn(World& world, const DespawnWrite& despawn) {
  if (despawn.selector) return world.despawn_many(world.select(*despawn.selector));
  if (!despawn.ignore_missing) require_alive(world, despawn.entities);
  return world.despawn_many(despawn.entities);
}

void apply_update(World& world, const UpdateWrite& update) {
  require_alive(world, update.entities);
  require_targets(world, update.relate);
  require_expectations(world, update);

  for (const Type* type : update.remove) world.remove_many(update.entities, *type);
  for (const Term& pattern : update.unrelate) unrelate_all(world, update.entities, pattern);
  for (const Patch& patch : update.set) world.set_many(update.entities, patch);
  relate_all(world, update.entities, update.relate);
  for (const Patch& patch : update.resources) world.set_resource(patch);
}

}  // namespace orrery::server
