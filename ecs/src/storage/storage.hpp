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
#include "storage/reclaimer.hpp"
#include "storage/relation_store.hpp"
#include "storage/tables.hpp"

namespace orrery::detail {

/// Every value in a world. It checks nothing and notifies nobody.
class Storage {
 public:
  explicit Storage(std::size_t chunk_bytes) : archetypes(entities.locator(), chunk_bytes) {}

  /// Types come in the order of their ids.
  void add_type(const Type& type);
  /// Forgets every entity, and leaves so many slots to be claimed.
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

  /// Whether a relation has it at either end.
  [[nodiscard]] bool is_linked(Entity entity) const {
    for (const auto& [type, store] : all_relations_) {
      if (store->linked(Direction::outgoing).contains(entity.index()) ||
          store->linked(Direction::incoming).contains(entity.index())) {
        return true;
      }
    }
    return false;
  }

  /// A field of a component that the live entity has, whichever its kind.
  [[nodiscard]] std::byte* cell(Entity entity, const Type& type, const FieldLayout& field) const;
  /// Throws for an entity that lacks the component.
  [[nodiscard]] Column gather(std::span<const Entity> from, FieldRef field) const;

  /// Writes the part's `row` to a live entity. It must have a table component already; a sparse
  /// one is added if need be.
  void write(Entity entity, const ComponentRef& ref, std::size_t row);

  /// For a component that was written in place.
  void mark_changed(Entity entity, const Type& type);

  /// The entity has it.
  void remove_sparse(Entity entity, const Type& type);
  /// While they are pinned, removed sparse values vanish but are not destroyed, since a loop may
  /// have a reference to one.
  void pin_sparse_values() { pinned_ = true; }
  void unpin_sparse_values();

  void track(TrackedChange change);
  /// Call it when a reader of changes has run, so that later writes are later than its cursor.
  void advance_clock();

  ChangeClock clock;
  EntityIndex entities{*this};
  ArchetypeGraph archetypes;
  Tables tables{archetypes, entities, clock};
  Reclaimer reclaimer{entities};

 private:
  /// At most one is set.
  struct TypeStorage {
    std::unique_ptr<SparseStore> sparse;
    std::unique_ptr<RelationStore> relations;
    std::unique_ptr<Value> resource;
  };

  std::vector<TypeStorage> type_storage_;
  std::map<const Type*, RelationStore*, ByName> all_relations_;
  bool pinned_ = false;
  std::vector<std::pair<SparseStore*, SparseEntry*>> unlinked_;
};

}  // namespace orrery::detail
