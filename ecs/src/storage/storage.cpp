#include "storage/storage.hpp"

#include <algorithm>

#include "schema/parts.hpp"
#include "schema/refusals.hpp"

namespace orrery::detail {

void Storage::add_type(const Type& type) {
  Home& home = homes_.emplace_back();
  if (is_sparse(type)) {
    home.sparse = std::make_unique<SparseStore>(type);
    reclaimer.add(*home.sparse);
  } else if (is_relation(type)) {
    home.relations = std::make_unique<RelationStore>(type);
    all_relations_.emplace(&type, home.relations.get());
  } else if (is_resource(type)) {
    home.resource = std::make_unique<Value>(type);
  }
}

void Storage::clear(std::uint32_t slots) {
  for (const Home& home : homes_) {
    if (home.sparse) home.sparse->each([&](SparseEntry& entry) { home.sparse->erase(entry); });
    if (!home.relations) continue;
    home.relations->each([&](RelationEntry& link) { home.relations->erase(link); });
  }
  for (const auto& archetype : archetypes.all()) {
    while (!archetype->chunks().empty()) archetype->pop_row();
    archetype->free_empty_chunks();
  }
  entities.reset(slots);
}

std::byte* Storage::cell(Entity entity, const Type& type, const FieldLayout& field) const {
  if (is_sparse(type)) return field.in(sparse(type).find(entity)->record());
  const Run run = entities.find(entity);
  return run.chunk->cell(type, field, run.row);
}

Column Storage::gather(std::span<const Entity> from, FieldRef field) const {
  const FieldLayout& layout = field.type->layout().fields()[field.index];
  Column column(layout.type, from.size());
  auto* to = static_cast<std::byte*>(column.data(layout.type));
  const Type& type = *field.type;
  if (is_sparse(type)) {
    for (const Entity entity : from) {
      const void* const record = find_sparse(*this, type, entity);
      if (record == nullptr) throw_missing(*this, type, entity);
      layout.assign(std::exchange(to, to + layout.bytes), layout.in(record));
    }
    return column;
  }
  visit_width(layout.bytes, [&]<class Bits>(Tag<Bits>) {
    const Chunk* last_chunk = nullptr;
    std::uint32_t next_row = 0;
    for (std::size_t i = 0; i < from.size();) {
      const Run run = entities.find(from[i]);
      const std::byte* const first = run.chunk == nullptr ? nullptr : run.chunk->columns(type);
      if (first == nullptr) throw_missing(*this, type, from[i]);
      const std::byte* const cell =
          first + std::size_t{run.chunk->capacity} * layout.prefix + run.row * sizeof(Bits);
      std::size_t rows = 1;
      if (run.chunk == last_chunk && run.row == next_row) {
        // Two rows that follow each other are most likely the start of many.
        const std::span<const Entity> rest(run.chunk->entities() + run.row,
                                           run.chunk->size - run.row);
        rows = std::ranges::mismatch(rest, from.subspan(i)).in1 - rest.begin();
        std::memcpy(to + i * sizeof(Bits), cell, rows * sizeof(Bits));
      } else {
        std::memcpy(to + i * sizeof(Bits), cell, sizeof(Bits));
      }
      last_chunk = run.chunk;
      next_row = run.row + 1;
      i += rows;
    }
  });
  return column;
}

void Storage::write(Entity entity, const Part& part, std::size_t row) {
  if (is_table(*part.type)) return tables.overwrite(entities.find(entity), part, row);
  SparseStore& store = sparse(*part.type);
  SparseEntry* entry = store.find(entity);
  if (entry == nullptr) entry = &store.insert(entity, clock.now());
  if (assign_to_record(entry->record(), part, row)) entry->changed = clock.now();
}

void Storage::mark_changed(Entity entity, const Type& type) {
  if (is_table(type)) return tables.mark_changed(entities.find(entity), type);
  sparse(type).find(entity)->changed = clock.now();
}

void Storage::remove_sparse(Entity entity, const Type& type) {
  SparseStore& store = sparse(type);
  SparseEntry& entry = *store.find(entity);
  if (!pinned_) return store.erase(entry);
  unlinked_.emplace_back(&store, &entry);
  store.unlink(entry);
}

void Storage::unpin_sparse_values() {
  for (const auto& [store, entry] : unlinked_) store->destroy(*entry);
  unlinked_.clear();
  pinned_ = false;
}

void Storage::track(Track track) {
  if (is_table(*track.type)) return archetypes.track(track);
  sparse(*track.type).tracked |= track.of == Track::Of::changes;
}

void Storage::advance_clock() {
  clock.advance([this](const Rebase& rebase) {
    for (const auto& archetype : archetypes.all()) archetype->restamp(rebase);
    for (const Home& home : homes_) {
      if (!home.sparse) continue;
      home.sparse->each([&](SparseEntry& entry) {
        rebase(entry.added);
        rebase(entry.changed);
      });
    }
  });
}

// What the templates in the public headers call.

const Locator& locator_of(const Storage& storage) noexcept { return storage.entities.locator(); }

Marks marks_of(const Storage& storage, const Block& block, const Type& type) noexcept {
  Stamps* const stamps = static_cast<const Chunk&>(block).stamps_of({&type, Track::Of::changes});
  if (stamps == nullptr) return {.now = &storage.clock.now()};
  return {stamps->rows.data(), &stamps->newest, &storage.clock.now()};
}

bool holds(const Storage& storage, const Type& type, Entity entity) noexcept {
  const Chunk* const chunk = storage.entities.find(entity).chunk;
  if (chunk == nullptr) return false;
  if (is_table(type)) return chunk->columns(type) != nullptr;
  if (is_sparse(type)) return storage.sparse(type).find(entity) != nullptr;
  return storage.relations(type).linked(Direction::outgoing).contains(entity.index());
}

void* find_sparse(const Storage& storage, const Type& type, Entity entity) noexcept {
  SparseEntry* const entry = storage.sparse(type).find(entity);
  return entry != nullptr && storage.entities.alive(entity) ? entry->record() : nullptr;
}

void* resource_record(const Storage& storage, const Type& type) noexcept {
  return storage.resource(type);
}

const RelationStore& relation_store(const Storage& storage, const Type& type) {
  return storage.relations(type);
}

void mark_sparse(Storage& storage, const Type& type, void* record, const void* before) noexcept {
  if (storage.sparse(type).tracked && !type.layout().equal(record, before)) {
    SparseEntry::of(record).changed = storage.clock.now();
  }
}

void overwrite(Storage& storage, const Type& type, Entity entity, const void* record) {
  if (!holds(storage, type, entity)) throw_missing(storage, type, entity);
  storage.write(entity, part_of_record(type, record), 0);
}

void throw_missing(const Storage& storage, const Type& type, Entity entity) {
  if (!storage.entities.alive(entity)) throw not_alive(entity);
  throw Error(Error::Code::not_found,
              "entity " + std::to_string(entity.id()) + " has no " + type.name());
}

}  // namespace orrery::detail
