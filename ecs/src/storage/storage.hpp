#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "orrery/column.hpp"
#include "orrery/value.hpp"
#include "schema/kinds.hpp"
#include "storage/arrival_log.hpp"
#include "storage/indexes.hpp"
#include "storage/placeholder_log.hpp"
#include "storage/reclaimer.hpp"
#include "storage/relation_store.hpp"
#include "storage/tables.hpp"
#include "storage/timer_store.hpp"

namespace orrery::detail {

/// Holds every value in a world. It validates nothing, and notifies no observers.
class Storage {
 public:
  Storage(std::size_t chunk_bytes, const bool& replays_format_1)
      : format_1(replays_format_1), archetypes(entities.locator(), chunk_bytes) {}

  /// Types must be added in the order of their ids.
  void add_type(const Type& type);
  /// Removes every entity and timer, and leaves `slots` slots for EntityIndex::claim.
  void clear(std::uint32_t slots);

  [[nodiscard]] SparseStore& sparse(const Type& type) const {
    return *type_storage_[type.id()].sparse;
  }
  [[nodiscard]] RelationStore& relations(const Type& type) const {
    return *type_storage_[type.id()].relations;
  }
  [[nodiscard]] void* resource(const Type& type) const {
    return type_storage_[type.id()].resource->record();
  }
  [[nodiscard]] const std::map<const Type*, RelationStore*, ByName>& all_relations() const {
    return all_relations_;
  }

  /// Frees the slot of an entity that has no row and no links, with all else that it owns.
  [[gnu::always_inline]] void release(Entity entity) {
    entities.free(entity);
    reclaimer.note_despawn(entity);
    timers.erase_owned(entity);
    indexes.refresh(entity);
  }

  /// Acts as `release` for a hidden entity, unless it is held.
  void release_hidden(Entity entity) {
    if (entities.held(entity)) return;
    entities.unhide(entity);
    release(entity);
  }

  /// Whether the entity is the source or the target of any link.
  [[nodiscard]] bool is_linked(Entity entity) const {
    for (const auto& [type, store] : all_relations_) {
      if (store->linked(Direction::outgoing).contains(entity.index()) ||
          store->linked(Direction::incoming).contains(entity.index())) {
        return true;
      }
    }
    return false;
  }

  /// Returns the address of a field of a table or sparse component, which the live entity must
  /// have.
  [[nodiscard]] std::byte* cell(Entity entity, const Type& type, const FieldLayout& field) const;
  /// Copies such a component.
  [[nodiscard]] Value value(Entity entity, const Type& type) const;
  /// Throws for an entity that lacks the component.
  [[nodiscard]] Column gather(std::span<const Entity> from, const FieldRef& field) const;
  /// Whether a record that game code passes in lies in a chunk, where a change could move it.
  [[nodiscard]] bool is_in_chunk(const void* record) const {
    return has_whole_types_ && archetypes.arena().contains(record);
  }

  /// Writes row `row` of `ref` to a live entity. A table component must be present already, and a
  /// sparse one is added if needed.
  void write(Entity entity, const ComponentRef& ref, std::size_t row);

  /// Updates the change tick of a component that was written in place.
  void mark_changed(Entity entity, const Type& type);
  void mark_changed(SparseStore& store, SparseEntry& entry) {
    store.set_tick(entry, TrackedChange::Kind::changes, clock.now());
    arrivals.note(entry.owner);
  }

  /// The entity must have the component.
  void remove_sparse(Entity entity, const Type& type);
  /// While values are pinned, a removed sparse value becomes invisible but is not destroyed, since
  /// a loop may hold a reference to it.
  void pin_sparse_values() { pinned_ = true; }
  void unpin_sparse_values();

  void track(TrackedChange change);
  /// Must be called after a system or query with change filters has run, so that later writes get a
  /// change tick after its cursor.
  void advance_clock();

  const bool& format_1;
  ChangeClock clock;
  EntityIndex entities{*this};
  ArchetypeGraph archetypes;
  Tables tables{archetypes, entities, clock};
  Reclaimer reclaimer{entities};
  TimerStore timers;
  Indexes indexes{*this};
  ArrivalLog arrivals;
  PlaceholderLog placeholder_writes;

 private:
  /// The storage of one type outside the archetypes. At most one member is set.
  struct TypeStorage {
    std::unique_ptr<SparseStore> sparse;
    std::unique_ptr<RelationStore> relations;
    std::unique_ptr<Value> resource;
  };

  void write_sparse(Entity entity, const ComponentRef& ref, std::size_t row);

  std::vector<TypeStorage> type_storage_;
  std::map<const Type*, RelationStore*, ByName> all_relations_;
  bool has_whole_types_ = false;
  bool pinned_ = false;
  std::vector<std::pair<SparseStore*, SparseEntry*>> unlinked_;
};

}  // namespace orrery::detail
