#include "orrery/detail/shortcuts.hpp"

#include "world/core.hpp"

namespace orrery::detail {
namespace {

[[gnu::always_inline]] inline bool silent(const Core& core, Trigger::On on,
                                          const Type* type = nullptr) {
  if (core.observers.empty()) [[likely]] {
    return !core.gate.locked && !core.gate.looping();
  }
  return core.gate.open() && !core.observers.any(on, type);
}

[[gnu::noinline, gnu::cold]] void remove_in_general(Core& core, Entity entity, const Type& type) {
  core.gate.remove({&entity, 1}, type);
}

[[gnu::noinline, gnu::cold]] void learn(Core& core, ShortcutCache::Shape& known,
                                        std::span<const TypeKey* const> shape) {
  known.address = nullptr;
  std::vector<Part>& parts = known.parts;
  parts.clear();
  for (const TypeKey* key : shape) parts.push_back({.type = &core.resolve(*key)});
  known.archetype = &core.storage.archetypes.with(nullptr, parts);
  known.prefixes.clear();
  for (const Part& part : parts) known.prefixes.push_back(known.archetype->prefix_of(*part.type));
  known.address = shape.data();
}

[[gnu::noinline, gnu::cold]] void learn(Core& core, ShortcutCache::Key& known, const TypeKey& key) {
  const Type& type = core.resolve(key);
  // While systems share the world, several threads may be here, only to be refused.
  core.gate.require_unlocked();
  known = {&key, &type, is_sparse(type) ? &core.storage.sparse(type) : nullptr};
}

[[gnu::always_inline]] inline ShortcutCache::Key& known_key(Core& core, const TypeKey& key) {
  ShortcutCache::Key& known = core.shortcuts.key_at(&key);
  if (known.address != &key) [[unlikely]] {
    learn(core, known, key);
  }
  return known;
}

[[gnu::noinline, gnu::cold]] void learn(Core& core, ShortcutCache::Way& way, Archetype& from,
                                        const Type& type) {
  const Transition& transition = core.storage.archetypes.transition(from, type);
  way = {&from, transition.to, &transition};
}

[[gnu::always_inline]] inline Run move_row(Core& core, Entity entity, Run row,
                                           ShortcutCache::Way& way, const Type& type) {
  if (way.from != row.chunk->archetype) [[unlikely]] {
    learn(core, way, *row.chunk->archetype, type);
  }
  Tables& tables = core.storage.tables;
  const Run to = tables.copy_one(entity, row, *way.to, way.transition->shared);
  tables.erase_one(row, *way.from);
  return to;
}

}  // namespace

NewRow spawn_row(Core& core, std::span<const TypeKey* const> shape) {
  Storage& storage = core.storage;
  if (!silent(core, Trigger::On::spawned) ||
      storage.entities.alive_count() >= core.options.max_entities) {
    return {};
  }
  ShortcutCache::Shape& known = core.shortcuts.shape_at(shape.data());
  if (known.address != shape.data()) [[unlikely]] {
    learn(core, known, shape);
  }
  if (!core.observers.empty()) {
    for (const Part& part : known.parts) {
      if (core.observers.any(Trigger::On::added, part.type)) return {};
    }
  }
  const Run row = known.archetype->append(1, storage.clock.now());
  const Entity entity = storage.entities.spawn_at(*row.chunk, row.row);
  row.chunk->entities()[row.row] = entity;
  return {entity, row.chunk->data, row.chunk->capacity, row.row, known.prefixes.data()};
}

Cells cells_to_set(Core& core, Entity entity, const TypeKey& key) {
  ShortcutCache::Key& known = known_key(core, key);
  const Run row = core.storage.entities.find(entity);
  if (row.chunk == nullptr || !silent(core, Trigger::On::added, known.type)) return {};
  if (row.chunk->archetype != known.gain.from && row.chunk->columns(*known.type) != nullptr) {
    if (!row.chunk->stamps.empty()) return {};
    return {row.chunk->columns(*known.type), row.chunk->capacity, row.row};
  }
  const Run to = move_row(core, entity, row, known.gain, *known.type);
  return {to.chunk->data + std::size_t{to.chunk->capacity} * known.gain.transition->gained_prefix,
          to.chunk->capacity, to.row};
}

void remove_cells(Core& core, Entity entity, const TypeKey& key) {
  ShortcutCache::Key& known = known_key(core, key);
  const Run row = core.storage.entities.find(entity);
  if (row.chunk == nullptr || !silent(core, Trigger::On::removed, known.type)) {
    return remove_in_general(core, entity, *known.type);
  }
  if (row.chunk->archetype != known.loss.from && row.chunk->columns(*known.type) == nullptr) return;
  move_row(core, entity, row, known.loss, *known.type);
}

void* record_to_add(Core& core, Entity entity, const TypeKey& key) {
  const ShortcutCache::Key& known = known_key(core, key);
  if (!core.storage.entities.alive(entity) || !silent(core, Trigger::On::added, known.type)) {
    return nullptr;
  }
  return known.store->try_insert_raw(entity, core.storage.clock.now());
}

void remove_record(Core& core, Entity entity, const TypeKey& key) {
  const ShortcutCache::Key& known = known_key(core, key);
  if (!core.storage.entities.alive(entity) || !silent(core, Trigger::On::removed, known.type)) {
    return remove_in_general(core, entity, *known.type);
  }
  known.store->erase_plain(entity);
}

bool despawn_one(Core& core, Entity entity) {
  Storage& storage = core.storage;
  const Run row = storage.entities.find(entity);
  if (row.chunk == nullptr || !core.gate.open() || core.observers.any_of_deaths() ||
      storage.is_linked(entity)) {
    return core.gate.despawn({&entity, 1}) != 0;
  }
  storage.tables.erase_one(row, *row.chunk->archetype);
  storage.entities.free(entity);
  storage.reclaimer.note_death(entity);
  return true;
}

}  // namespace orrery::detail
