#include "world/entity_group.hpp"

#include <algorithm>

#include "schema/component_ref_fields.hpp"
#include "schema/errors.hpp"
#include "schema/handle_map.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {
namespace {

void copy_components(WorldCore& core, EntityGroup& group) {
  const Storage& storage = core.storage;
  for (EntityGroup::Member& member : group.members) {
    for (const Type* type : storage.entities.find(member.entity).chunk->archetype->types()) {
      member.components.push_back(storage.value(member.entity, *type));
    }
  }
  for (const Type* type : core.registry.types()) {
    if (!is_sparse(*type) || storage.sparse(*type).size() == 0) continue;
    for (EntityGroup::Member& member : group.members) {
      SparseEntry* const entry = storage.sparse(*type).find(member.entity);
      if (entry != nullptr) member.components.emplace_back(*type, entry->record());
    }
  }
  // The order in which types were registered is no part of a world.
  for (EntityGroup::Member& member : group.members) {
    std::ranges::sort(member.components, ByName{},
                      [](const Value& value) { return &value.type(); });
  }
}

void copy_links(const Storage& storage, EntityGroup& group) {
  std::vector<RelationEntry*> links;
  for (const auto& [type, store] : storage.all_relations()) {
    if (store->size() == 0) continue;
    links.clear();
    for (const EntityGroup::Member& member : group.members) {
      for (const Direction direction : {Direction::outgoing, Direction::incoming}) {
        store->each_of(member.entity, direction,
                       [&](RelationEntry& link) { links.push_back(&link); });
      }
    }
    std::ranges::sort(links, {}, &RelationEntry::number);
    links.erase(std::ranges::unique(links).begin(), links.end());
    for (RelationEntry* link : links) {
      group.links.push_back({link->source, link->target, {*type, link->record()}});
    }
  }
}

void copy_timers(const WorldCore& core, EntityGroup& group) {
  const TimerStore& timers = core.storage.timers;
  for (const EntityGroup::Member& member : group.members) {
    for (TimerEntry* timer = timers.next_owned(member.entity); timer != nullptr;
         timer = timers.next_owned(member.entity, timer->id)) {
      group.timers.push_back({timer->id,
                              member.entity,
                              core.timers.remaining(timer->id).value().count(),
                              static_cast<double>(timer->period) / core.tick_rate,
                              {*timer->type, timer->record()}});
    }
  }
  std::ranges::sort(group.timers, {}, &EntityGroup::Timer::id);
}

/// The members' handles must be reserved.
void spawn_members(WorldCore& core, const EntityGroup& group) {
  ImmediateMutations& mutations = core.mutations.immediate();
  std::vector<ComponentRef> refs;
  for (const EntityGroup::Member& member : group.members) {
    refs.clear();
    for (const Value& value : member.components) {
      refs.push_back(ref_to_record(value.type(), value.record()));
    }
    mutations.spawn({&member.entity, 1}, refs);
  }
  const EntityIndex& entities = core.storage.entities;
  for (const auto& [source, target, value] : group.links) {
    if (!entities.alive(source) || !entities.alive(target)) continue;
    mutations.relate(source, target, ref_to_record(value.type(), value.record()));
  }
}

/// Reserves a handle for each member. The timers get the ids that come next.
HandleMap take_new_handles(WorldCore& core, const EntityGroup& group) {
  core.mutations.require_capacity(group.members.size());
  HandleMap handles;
  for (const EntityGroup::Member& member : group.members) {
    const Entity fresh = core.mutations.immediate().reserve();
    if (!member.entity || !handles.entities.emplace(member.entity, fresh).second) {
      throw invalid_argument("an entity in the hand-off has no handle of its own");
    }
  }
  std::uint64_t last_timer = core.storage.timers.last_id;
  for (const EntityGroup::Timer& timer : group.timers) {
    handles.timers[timer.id] = TimerId{++last_timer};
  }
  return handles;
}

}  // namespace

EntityGroup copy_group(WorldCore& core, std::span<const Entity> entities) {
  EntityGroup group;
  group.members.reserve(entities.size());
  for (const Entity entity : entities) group.members.push_back({entity});
  copy_components(core, group);
  copy_links(core.storage, group);
  copy_timers(core, group);
  return group;
}

void restore_group(WorldCore& core, const EntityGroup& group) {
  for (const EntityGroup::Member& member : group.members) core.undo_log.revive(member.entity);
  spawn_members(core, group);
  for (const auto& [id, owner, remaining, period, event] : group.timers) {
    core.timers.restore(id, event, {TimerDelay(remaining), TimerDelay(period)}, owner);
  }
}

std::map<Entity, Entity> spawn_group(WorldCore& core, EntityGroup group, Value& message) {
  HandleMap handles = take_new_handles(core, group);
  handles.rewrite(message);
  for (EntityGroup::Member& member : group.members) {
    member.entity = handles.of(member.entity);
    for (Value& component : member.components) handles.rewrite(component);
  }
  for (EntityGroup::Link& link : group.links) {
    link.source = handles.of(link.source);
    link.target = handles.of(link.target);
    handles.rewrite(link.value);
  }
  spawn_members(core, group);
  for (auto& [id, owner, remaining, period, event] : group.timers) {
    handles.rewrite(event);
    core.timers.set(event.type(), event.record(), {TimerDelay(remaining), TimerDelay(period)},
                    handles.of(owner));
  }
  return std::move(handles.entities);
}

}  // namespace orrery::detail
