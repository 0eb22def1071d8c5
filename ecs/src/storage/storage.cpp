#include "storage/storage.hpp"

#include <algorithm>

#include "orrery/detail/whole_param.hpp"
#include "schema/component_ref_fields.hpp"
#include "schema/errors.hpp"
#include "storage/write_digest.hpp"

namespace orrery::detail {

void Storage::add_type(const Type& type) {
  TypeStorage& of_type = type_storage_.emplace_back();
  archetypes.add_type();
  has_whole_types_ = has_whole_types_ || type.layout().is_whole();
  if (is_sparse(type)) {
    of_type.sparse = std::make_unique<SparseStore>(type);
    reclaimer.add(*of_type.sparse);
  } else if (is_relation(type)) {
    of_type.relations = std::make_unique<RelationStore>(type);
    all_relations_.emplace(&type, of_type.relations.get());
  } else if (is_resource(type)) {
    of_type.resource = std::make_unique<Value>(type);
  }
}

void Storage::clear(std::uint32_t slots) {
  for (const TypeStorage& of_type : type_storage_) {
    if (of_type.sparse)
      of_type.sparse->each([&](SparseEntry& entry) { of_type.sparse->erase(entry); });
    if (!of_type.relations) continue;
    of_type.relations->each([&](RelationEntry& link) { of_type.relations->erase(link); });
  }
  for (const auto& archetype : archetypes.all()) {
    while (!archetype->chunks().empty()) archetype->pop_row();
    archetype->trim();
  }
  timers.clear();
  entities.reset(slots);
}

std::byte* Storage::cell(Entity entity, const Type& type, const FieldLayout& field) const {
  if (is_sparse(type)) return field.address_in(sparse(type).find(entity)->record());
  const RowRange range = entities.find(entity);
  return range.chunk->cell(type, field, range.row);
}

Value Storage::value(Entity entity, const Type& type) const {
  Value copy(type);
  for (const FieldLayout& field : type.layout().fields()) {
    field.assign(field.address_in(copy.record()), cell(entity, type, field));
  }
  return copy;
}

Column Storage::gather(std::span<const Entity> from, const FieldRef& field) const {
  const Type& type = *field.type;
  const FieldLayout& layout = type.layout().fields()[field.index];
  Column column(field.shape().type(), from.size());
  auto* const to = static_cast<std::byte*>(column.data(column.type()));
  if (is_sparse(type) || type.layout().is_whole()) {
    const ColumnView values{to, bytes_of(column.type())};
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (!entity_has(*this, type, from[i])) throw_missing(*this, type, from[i]);
      const std::byte* const found = cell(from[i], type, layout);
      field.path.empty() ? layout.read(found, values[i])
                         : column.set(i, layout.get(found, field.path));
    }
    return column;
  }
  visit_width(layout.bytes, [&]<class Bits>(Tag<Bits>) {
    const Chunk* last_chunk = nullptr;
    std::uint32_t next_row = 0;
    for (std::size_t i = 0; i < from.size();) {
      const RowRange range = entities.find(from[i]);
      if (range.chunk == nullptr || range.chunk->columns(type) == nullptr) {
        throw_missing(*this, type, from[i]);
      }
      const std::byte* const cell = range.chunk->cell(type, layout, range.row);
      std::size_t rows = 1;
      if (range.chunk == last_chunk && range.row == next_row) {
        // Two consecutive rows most likely start a long range, which is copied at once.
        const std::span<const Entity> rest(range.chunk->entities() + range.row,
                                           range.chunk->size - range.row);
        rows = std::ranges::mismatch(rest, from.subspan(i)).in1 - rest.begin();
        std::memcpy(to + i * sizeof(Bits), cell, rows * sizeof(Bits));
      } else {
        std::memcpy(to + i * sizeof(Bits), cell, sizeof(Bits));
      }
      last_chunk = range.chunk;
      next_row = range.row + 1;
      i += rows;
    }
  });
  return column;
}

void Storage::write(Entity entity, const ComponentRef& ref, std::size_t row) {
  is_table(*ref.type) ? tables.overwrite(entities.find(entity), ref, row)
                      : write_sparse(entity, ref, row);
  indexes.refresh(entity, *ref.type);
}

void Storage::write_sparse(Entity entity, const ComponentRef& ref, std::size_t row) {
  SparseStore& store = sparse(*ref.type);
  SparseEntry* entry = store.find(entity);
  if (entry == nullptr) entry = &store.insert(entity, clock.now());
  if (assign_to_record(entry->record(), ref, row)) {
    store.set_tick(*entry, TrackedChange::Kind::changes, clock.now());
  }
  arrivals.note(entity);
  digest_write(WriteDigest::Op::set, entity.id(), *ref.type, entry->record());
}

void Storage::mark_changed(Entity entity, const Type& type) {
  if (is_table(type)) return tables.mark_changed(entities.find(entity), type);
  mark_changed(sparse(type), *sparse(type).find(entity));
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

void Storage::track(TrackedChange change) {
  if (is_table(*change.type)) return archetypes.track(change);
  sparse(*change.type).track(change.kind);
}

void Storage::advance_clock() {
  clock.advance([this](const ChangeTickRebase& rebase) {
    for (const auto& archetype : archetypes.all()) archetype->rebase_change_ticks(rebase);
    for (const TypeStorage& of_type : type_storage_) {
      if (of_type.sparse) of_type.sparse->rebase_change_ticks(rebase);
    }
  });
}

// The rest of this file implements the functions that the public headers' templates call.

const EntityLocator& locator_of(const Storage& storage) noexcept {
  return storage.entities.locator();
}

ChangeTicks* change_ticks_of(const ChunkHeader& chunk, const Type& type) noexcept {
  return static_cast<const Chunk&>(chunk).change_ticks_of({&type, TrackedChange::Kind::changes});
}

void mark_row_changed(ChangeTicks& ticks, std::size_t row, std::uint32_t now) noexcept {
  ticks.set(static_cast<std::uint32_t>(row), now);
}

bool entity_has(const Storage& storage, const Type& type, Entity entity) noexcept {
  const Chunk* const chunk = storage.entities.find(entity).chunk;
  if (chunk == nullptr) return false;
  if (is_table(type)) return chunk->columns(type) != nullptr;
  if (is_sparse(type)) return storage.sparse(type).find(entity) != nullptr;
  return storage.relations(type).linked(Direction::outgoing).contains(entity.index());
}

[[gnu::flatten]] void* find_sparse(const Storage& storage, const Type& type,
                                   Entity entity) noexcept {
  SparseEntry* const entry = storage.sparse(type).find(entity);
  return entry != nullptr && storage.entities.alive(entity) ? entry->record() : nullptr;
}

void* resource_record(const Storage& storage, const Type& type) noexcept {
  return storage.resource(type);
}

const RelationStore& relation_store(const Storage& storage, const Type& type) {
  return storage.relations(type);
}

void mark_sparse_if_changed(Storage& storage, const Type& type, void* record,
                            const void* before) noexcept {
  SparseStore& store = storage.sparse(type);
  const bool tracked = store.tracks(TrackedChange::Kind::changes);
  if ((!tracked && current_write_digest == nullptr) || type.layout().equal(record, before)) return;
  SparseEntry& entry = SparseEntry::of(record);
  if (tracked) storage.mark_changed(store, entry);
  digest_write(WriteDigest::Op::set, entry.owner.id(), type, record);
}

bool same_record(const Type& type, const void* a, const void* b) noexcept {
  return type.layout().equal(a, b);
}

void overwrite(Storage& storage, const Type& type, Entity entity, const void* record) {
  const RowRange row = storage.entities.find(entity);
  const bool in_row = row.chunk != nullptr && row.chunk->columns(type) != nullptr;
  if (!in_row && !entity_has(storage, type, entity)) throw_missing(storage, type, entity);
  storage.placeholder_writes.note_write(type, entity, record);
  const ComponentRef ref = ref_to_record(type, record);
  if (!in_row) return storage.write(entity, ref, 0);
  storage.tables.overwrite(row, ref, 0);
  storage.indexes.refresh(entity, type);
}

// Indexes are deferred only while no system has World&, so no query can start to track the type.
// They then catch up by change ticks.
bool writes_go_unnoticed(const Storage& storage, const Type& type) noexcept {
  return storage.indexes.deferred && current_write_digest == nullptr &&
         type.layout().entity_fields().empty() &&
         !storage.archetypes.tracks({&type, TrackedChange::Kind::changes});
}

void throw_missing(const Storage& storage, const Type& type, Entity entity) {
  if (!storage.entities.alive(entity)) throw not_alive(entity);
  throw Error(Error::Code::not_found,
              "entity " + std::to_string(entity.id()) + " has no " + type.name());
}

}  // namespace orrery::detail
