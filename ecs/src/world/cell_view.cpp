#include "orrery/host/cell_view.hpp"

#include "schema/errors.hpp"
#include "world/world_core.hpp"

namespace orrery::host {
namespace {

const detail::FieldLayout& layout_of_field(const FieldRef& field) {
  return field.type->layout().fields()[field.index];
}

const void* find_cell(const detail::WorldCore& core, const FieldRef& field, Entity entity,
                      Entity target) {
  const Type& type = core.registry.require_own(field.type);
  detail::require_field(field);
  const detail::Storage& storage = core.storage;
  const detail::FieldLayout& layout = layout_of_field(field);
  if (detail::is_resource(type)) return layout.address_in(storage.resource(type));
  if (detail::is_relation(type)) {
    void* const record = detail::find_link(storage.relations(type), entity, target);
    if (record == nullptr) detail::throw_missing(storage, type, entity);
    return layout.address_in(record);
  }
  if (!detail::entity_has(storage, detail::require_component(type), entity)) {
    detail::throw_missing(storage, type, entity);
  }
  return storage.cell(entity, type, layout);
}

}  // namespace

CellView::CellView(const World& world, const FieldRef& field, Entity entity, Entity target)
    : field_(field), cell_(find_cell(detail::WorldCore::of(world), field, entity, target)) {}

Scalar CellView::value() const { return layout_of_field(field_).get(cell_, field_.path); }

std::span<const std::byte> CellView::memory() const {
  return layout_of_field(field_).memory(cell_, field_.path);
}

}  // namespace orrery::host
