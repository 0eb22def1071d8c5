#include "storage/uniqueness.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "schema/component_ref_fields.hpp"
#include "storage/ordered_index.hpp"

namespace orrery::detail {
namespace {

std::string describe_cell(FieldType type, const void* cell) {
  return visit_type(type, [&]<class V>(Tag<V>) -> std::string {
    const V& value = *static_cast<const V*>(cell);
    if constexpr (std::is_arithmetic_v<V>) {
      return std::to_string(+value);
    } else if constexpr (std::is_same_v<V, Entity>) {
      return std::to_string(value.id());
    } else {
      return quote(key_in_cell(type, cell).text);
    }
  });
}

bool must_be_unique(const OrderedIndex& index, const IndexKey& key) {
  return key.ordered && (index.layout().type != FieldType::entity || key.bits != 0);
}

/// Returns the cell whose value entity i will have.
const void* planned_cell(const Storage& storage, const OrderedIndex& index,
                         const PlannedWrite& write, std::size_t i) {
  const Type& type = index.type();
  for (std::size_t last = write.refs.size(); last-- > 0;) {
    const ComponentRef& ref = write.refs[last];
    if (ref.type != &type) continue;
    if (ref.patch == nullptr) return index.layout().address_in(record_of(ref, i));
    for (const Patch::Entry& entry : ref.patch->entries()) {
      if (entry.field == index.field().index) return values_of(entry, i).first;
    }
  }
  if (write.spawns || write.from_defaults || !entity_has(storage, type, write.entities[i])) {
    return index.layout().address_in(type.layout().defaults());
  }
  return storage.cell(write.entities[i], type, index.layout());
}

/// Throws if the key is new to the entity, and another has it for which `keeps_it` holds.
template <class Keeps>
void require_free(const OrderedIndex& index, Entity entity, const void* cell, Keeps keeps_it) {
  const IndexKey key = key_in_cell(index.layout().type, cell);
  if (!must_be_unique(index, key) || index.holds(entity, key)) return;
  if (index.held_keys().contains(key)) {
    throw Error(Error::Code::already_exists, index.field().full_name() + " is unique, and " +
                                                 describe_cell(index.layout().type, cell) +
                                                 " is held for an entity that is in transit");
  }
  for (auto holder = index.find(key); holder != index.end() && holder->key() == key; ++holder) {
    if (!keeps_it(holder->entity, key)) continue;
    throw Error(Error::Code::already_exists, index.field().full_name() + " is unique, and " +
                                                 describe_cell(index.layout().type, cell) +
                                                 " is taken");
  }
}

void require_unique_batch(const Storage& storage, const OrderedIndex& index,
                          const PlannedWrite& write) {
  const FieldType type = index.layout().type;
  // An entity that is listed twice gets its last row. New entities get handles that none has.
  std::map<Entity, const void*> cells;
  for (std::size_t i = 0; i < write.entities.size(); ++i) {
    cells[write.spawns ? Entity(i) : write.entities[i]] = planned_cell(storage, index, write, i);
  }
  const auto keeps_it = [&](Entity holder, const IndexKey& key) {
    const auto written = cells.find(holder);
    return written == cells.end() || key_in_cell(type, written->second) == key;
  };
  std::set<IndexKey> given;
  for (const auto& [entity, cell] : cells) {
    require_free(index, entity, cell, keeps_it);
    const IndexKey key = key_in_cell(type, cell);
    if (!must_be_unique(index, key) || index.holds(entity, key)) continue;
    if (given.insert(key).second) continue;
    throw Error(Error::Code::already_exists, index.field().full_name() +
                                                 " is unique, and this write gives " +
                                                 describe_cell(type, cell) + " to two entities");
  }
}

}  // namespace

void require_unique(const Storage& storage, const PlannedWrite& write) {
  for (const auto& index : storage.indexes.all()) {
    if (!index->unique() ||
        std::ranges::count(write.refs, &index->type(), &ComponentRef::type) == 0) {
      continue;
    }
    if (write.entities.size() != 1) {
      require_unique_batch(storage, *index, write);
      continue;
    }
    require_free(*index, write.spawns ? Entity{} : write.entities[0],
                 planned_cell(storage, *index, write, 0),
                 [](Entity /*holder*/, const IndexKey& /*key*/) { return true; });
  }
}

void set_keys_held(Storage& storage, const Value& component, bool held) {
  for (const auto& index : storage.indexes.all()) {
    if (!index->unique() || &index->type() != &component.type()) continue;
    const FieldLayout& field = index->layout();
    const IndexKey key = key_in_cell(field.type, field.address_in(component.record()));
    if (must_be_unique(*index, key)) index->set_key_held(key, held);
  }
}

void require_no_duplicates(const Storage& storage, const OrderedIndex& index) {
  if (!index.unique()) return;
  for (const OrderedIndex::Entry& held : index.held_keys()) {
    if (index.find(held.key()) == index.end() && index.held_keys().count(held.key()) == 1) continue;
    throw failed_precondition(index.field().full_name() +
                              " cannot be unique, as an entity that is in transit shares its value "
                              "with another; wait for the hand-off's verdict");
  }
  const auto twin = std::ranges::adjacent_find(index, [&](const auto& a, const auto& b) {
    return a.key() == b.key() && must_be_unique(index, a.key());
  });
  if (twin == index.end()) return;
  const void* const cell = storage.cell(twin->entity, index.type(), index.layout());
  throw failed_precondition(index.field().full_name() + " cannot be unique, as entities " +
                            std::to_string(twin->entity.id()) + " and " +
                            std::to_string(std::next(twin)->entity.id()) + " both have " +
                            describe_cell(index.layout().type, cell) +
                            "; change one of them first, or in an upgrade step");
}

}  // namespace orrery::detail
