// Finds the entity handles in a cell, however deep they lie in its containers.
#pragma once

#include "orrery/packed.hpp"
#include "schema/layout.hpp"

namespace orrery::detail {

/// Calls `visit(position)` with the address of each handle, which may be unaligned.
template <class Visit>
void each_packed_entity(PackedView value, const Visit& visit) {
  if (!value.shape().has_entities()) return;
  if (value.shape().kind() == Shape::Kind::scalar) return visit(value.bytes().data());
  for (auto part = value.begin(); part != PackedView::end(); ++part) {
    if (value.shape().kind() == Shape::Kind::map) each_packed_entity(part.key(), visit);
    each_packed_entity(*part, visit);
  }
}

/// Calls `visit(Entity&)` for each handle in the cell of one of a layout's entity fields. Both
/// return whether a handle was changed. The visitor must not operate on cells.
template <class Visit>
bool visit_entities(const FieldLayout& field, std::byte* cell, Visit& visit) {
  if (field.type == FieldType::entity) return visit(*reinterpret_cast<Entity*>(cell));
  const PackedView value(*field.shape, field.content(cell));
  Bytes changed;
  each_packed_entity(value, [&](const std::byte* position) {
    auto entity = load<Entity>(position);
    if (!visit(entity)) return;
    if (changed.empty()) append(changed, value.bytes());
    std::memcpy(&changed[position - value.bytes().data()], &entity, sizeof(Entity));
  });
  if (changed.empty()) return false;
  const Packed sorted = sort_maps({*field.shape, changed});
  field.write(cell, &sorted);
  return true;
}

template <class Visit>
bool visit_entities(const Type& type, void* record, Visit& visit) {
  bool changed = false;
  for (const FieldLayout& field : type.layout().entity_fields()) {
    changed = visit_entities(field, field.address_in(record), visit) || changed;
  }
  return changed;
}

}  // namespace orrery::detail
