#include "orrery/detail/fast_path.hpp"

#include "world/world_core.hpp"

namespace orrery::detail {
namespace {

/// Only the general path digests its writes.
[[gnu::always_inline]] inline bool applies_undigested(const WorldCore& core) {
  return !core.checksum.active() && core.mutations.applies_immediately();
}

/// Of the changes to an entity's structure, only the general path can be undone.
[[gnu::always_inline]] inline bool can_use_fast_path(const WorldCore& core, Trigger::On on,
                                                     const Type* type = nullptr) {
  if (core.checksum.active() || core.undo_log.recording) [[unlikely]] {
    return false;
  }
  if (type != nullptr && core.storage.indexes.covers(*type)) [[unlikely]] {
    return false;
  }
  if (core.observers.empty()) [[likely]] {
    return !core.mutations.locked && !core.mutations.in_loop();
  }
  return core.mutations.applies_immediately() && !core.observers.any(on, type);
}

[[gnu::noinline, gnu::cold]] void remove_slow_path(WorldCore& core, Entity entity,
                                                   const Type& type) {
  core.mutations.remove({&entity, 1}, type);
}

[[gnu::noinline, gnu::cold]] void fill_cache(WorldCore& core, FastPathCache::SpawnEntry& cached,
                                             std::span<const TypeKey* const> keys) {
  cached.address = nullptr;
  std::vector<ComponentRef>& refs = cached.refs;
  refs.clear();
  for (const TypeKey* key : keys) refs.push_back({.type = &core.resolve(*key)});
  cached.archetype = &core.storage.archetypes.with(nullptr, refs);
  cached.column_offsets.clear();
  for (const ComponentRef& ref : refs)
    cached.column_offsets.push_back(cached.archetype->column_offset_of(*ref.type));
  cached.address = keys.data();
}

[[gnu::noinline, gnu::cold]] void fill_cache(WorldCore& core, FastPathCache::ComponentEntry& cached,
                                             const TypeKey& key) {
  const Type& type = core.resolve(key);
  // While systems run, several threads may get here. They must be refused before they write to the
  // cache.
  core.mutations.require_unlocked();
  cached = {&key, &type, is_sparse(type) ? &core.storage.sparse(type) : nullptr};
}

[[gnu::always_inline]] inline FastPathCache::ComponentEntry& cached_component(WorldCore& core,
                                                                              const TypeKey& key) {
  FastPathCache::ComponentEntry& cached = core.fast_path.component_entry(&key);
  if (cached.address != &key) [[unlikely]] {
    fill_cache(core, cached, key);
  }
  return cached;
}

[[gnu::noinline, gnu::cold]] void fill_cache(WorldCore& core,
                                             FastPathCache::CachedEdge& cached_edge,
                                             Archetype& from, const Type& type) {
  const ArchetypeEdge& edge = core.storage.archetypes.edge(from, type);
  cached_edge = {&from, edge.to, &edge};
}

[[gnu::always_inline]] inline RowRange move_row(WorldCore& core, Entity entity, RowRange row,
                                                FastPathCache::CachedEdge& cached_edge,
                                                const Type& type) {
  if (cached_edge.from != row.chunk->archetype) [[unlikely]] {
    fill_cache(core, cached_edge, *row.chunk->archetype, type);
  }
  Tables& tables = core.storage.tables;
  const RowRange to =
      tables.copy_to_archetype(entity, row, *cached_edge.to, *cached_edge.edge->copier);
  tables.erase_one(row, *cached_edge.from);
  return to;
}

/// Whether every change can use the fast path, whatever its type.
[[gnu::always_inline]] inline bool is_plain_change(const WorldCore& core) {
  return core.observers.empty() && !core.storage.indexes.covers_any() &&
         can_use_fast_path(core, Trigger::On::added);
}

[[gnu::noinline]] void* try_add_sparse_checked(WorldCore& core, Entity entity, const TypeKey& key) {
  const FastPathCache::ComponentEntry& cached = cached_component(core, key);
  if (!core.storage.entities.alive(entity) ||
      !can_use_fast_path(core, Trigger::On::added, cached.type)) {
    return nullptr;
  }
  return cached.store->try_insert_raw(entity, core.storage.clock.now());
}

[[gnu::noinline]] void remove_sparse_checked(WorldCore& core, Entity entity, const TypeKey& key) {
  const FastPathCache::ComponentEntry& cached = cached_component(core, key);
  if (!core.storage.entities.alive(entity) ||
      !can_use_fast_path(core, Trigger::On::removed, cached.type)) {
    return remove_slow_path(core, entity, *cached.type);
  }
  cached.store->erase_trivial(entity);
}

}  // namespace

SpawnedRow try_spawn_row(WorldCore& core, std::span<const TypeKey* const> keys) {
  Storage& storage = core.storage;
  if (!can_use_fast_path(core, Trigger::On::spawned) ||
      storage.entities.occupied_count() >= core.options.max_entities) {
    return {};
  }
  FastPathCache::SpawnEntry& cached = core.fast_path.spawn_entry(keys.data());
  if (cached.address != keys.data()) [[unlikely]] {
    fill_cache(core, cached, keys);
  }
  if (!core.observers.empty() || storage.indexes.covers_any()) {
    for (const ComponentRef& ref : cached.refs) {
      if (!can_use_fast_path(core, Trigger::On::added, ref.type)) return {};
    }
  }
  const RowRange row = cached.archetype->append(1, storage.clock.now());
  const Entity entity = storage.entities.spawn_at(*row.chunk, row.row);
  row.chunk->entities()[row.row] = entity;
  return {entity, row.chunk->data, row.chunk->capacity, row.row, cached.column_offsets.data()};
}

ComponentLocation try_set_table_component(WorldCore& core, Entity entity, const TypeKey& key) {
  FastPathCache::ComponentEntry& cached = cached_component(core, key);
  const RowRange row = core.storage.entities.find(entity);
  if (row.chunk == nullptr) return {};
  std::byte* const columns =
      row.chunk->archetype == cached.add_edge.from ? nullptr : row.chunk->columns(*cached.type);
  if (columns != nullptr) {
    if (!applies_undigested(core) || core.storage.indexes.covers(*cached.type) ||
        row.chunk->change_ticks_of({cached.type, TrackedChange::Kind::changes}) != nullptr) {
      return {};
    }
    if (core.undo_log.recording) core.undo_log.save_fields(entity, *cached.type, row);
    return {columns, row.chunk->capacity, row.row};
  }
  if (!can_use_fast_path(core, Trigger::On::added, cached.type)) return {};
  const RowRange to = move_row(core, entity, row, cached.add_edge, *cached.type);
  return {column_at(to.chunk->data, to.chunk->capacity, cached.add_edge.edge->added_column_offset),
          to.chunk->capacity, to.row};
}

void remove_table_component(WorldCore& core, Entity entity, const TypeKey& key) {
  FastPathCache::ComponentEntry& cached = cached_component(core, key);
  const RowRange row = core.storage.entities.find(entity);
  if (row.chunk == nullptr || !can_use_fast_path(core, Trigger::On::removed, cached.type)) {
    return remove_slow_path(core, entity, *cached.type);
  }
  if (row.chunk->archetype != cached.remove_edge.from &&
      row.chunk->columns(*cached.type) == nullptr)
    return;
  move_row(core, entity, row, cached.remove_edge, *cached.type);
}

// These two leave every rare case to a tail call, so that they need no stack frame.

void* try_add_sparse_component(WorldCore& core, Entity entity, const TypeKey& key) {
  const FastPathCache::ComponentEntry& cached = core.fast_path.component_entry(&key);
  if (cached.address != &key || !is_plain_change(core)) [[unlikely]] {
    return try_add_sparse_checked(core, entity, key);
  }
  if (!core.storage.entities.alive(entity)) return nullptr;
  return cached.store->try_insert_raw(entity, core.storage.clock.now());
}

void remove_sparse_component(WorldCore& core, Entity entity, const TypeKey& key) {
  const FastPathCache::ComponentEntry& cached = core.fast_path.component_entry(&key);
  if (cached.address != &key || !is_plain_change(core) || !core.storage.entities.alive(entity))
      [[unlikely]] {
    return remove_sparse_checked(core, entity, key);
  }
  cached.store->erase_trivial(entity);
}

bool despawn_one(WorldCore& core, Entity entity) {
  Storage& storage = core.storage;
  const RowRange row = storage.entities.find(entity);
  if (row.chunk == nullptr || !applies_undigested(core) || core.undo_log.recording ||
      core.observers.observes_despawns() || storage.is_linked(entity)) {
    return core.mutations.despawn({&entity, 1}) != 0;
  }
  storage.tables.erase_one(row, *row.chunk->archetype);
  storage.release(entity);
  return true;
}

}  // namespace orrery::detail
