#include <algorithm>

#include "orrery/chunk.hpp"
#include "orrery/world.hpp"
#include "schema/digest.hpp"
#include "schema/errors.hpp"
#include "storage/storage.hpp"
#include "storage/write_digest.hpp"

namespace orrery {
namespace detail {

void* column_start(Storage& storage, const IterContext& iter, FieldRef field, FieldType expected,
                   bool writes) {
  const Type& type = *field.type;
  require_kind(type, is_table(type), "a table component, so it has no columns; use get and set");
  require_field(field, expected);
  auto* const chunk = static_cast<Chunk*>(const_cast<ChunkHeader*>(iter.chunk));
  const FieldLayout& layout = type.layout().fields()[field.index];
  if (writes) {
    const RowRange rows{chunk, iter.begin, iter.end - iter.begin};
    storage.tables.mark_changed(rows, type);
    if (current_write_digest != nullptr) current_write_digest->borrow_column(rows, type, layout);
  }
  return chunk->cell(type, layout, iter.begin);
}

std::size_t field_at_offset(const Type& type, std::size_t offset) {
  const std::vector<std::uint32_t>& offsets = type.layout().struct_layout().offsets;
  return std::ranges::find(offsets, offset) - offsets.begin();
}

}  // namespace detail

namespace {

std::byte* cell_in_rows(const detail::Storage& storage, std::span<const Entity> entities,
                        FieldRef field, std::size_t row) {
  const detail::FieldLayout& layout = field.type->layout().fields()[field.index];
  if (detail::is_resource(*field.type)) return layout.address_in(storage.resource(*field.type));
  if (row < entities.size()) return storage.cell(entities[row], *field.type, layout);
  if (row == static_cast<std::size_t>(-1)) {
    throw detail::invalid_argument(field.type->name() + " is not a resource; say which row");
  }
  throw detail::invalid_argument("a run of " + std::to_string(entities.size()) +
                                 " rows has no row " + std::to_string(row));
}

}  // namespace

FieldRef Rows::declared(std::string_view path, bool writes) const {
  const FieldRef field = signature_->world->field(path);
  const auto scope = detail::is_resource(*field.type) ? detail::Access::Scope::anywhere
                                                      : detail::Access::Scope::row;
  for (const detail::Access& access : signature_->accesses) {
    if (access.type == field.type && access.scope == scope &&
        access.member == detail::Access::whole_type && (access.writes || !writes)) {
      return field;
    }
  }
  throw detail::invalid_argument("this system has not declared " + field.type->name() + "; add ." +
                                 (writes ? "writes" : "reads") + "(\"" + field.type->name() +
                                 "\")");
}

void* Rows::start(std::string_view field, FieldType expected, bool writes) const {
  return detail::column_start(*signature_->storage, *iter_, declared(field, writes), expected,
                              writes);
}

Scalar Rows::get(std::string_view field, std::size_t row) const {
  const FieldRef found = declared(field, false);
  return detail::read_cell(found.field().type(),
                           cell_in_rows(*signature_->storage, entities(), found, row));
}

void Rows::set(std::string_view field, std::size_t row, const Scalar& value) const {
  const FieldRef found = declared(field, true);
  detail::require_field(found, type_of(value));
  const detail::FieldLayout& layout = found.type->layout().fields()[found.index];
  std::byte* const cell = cell_in_rows(*signature_->storage, entities(), found, row);
  if (layout.same(cell, detail::cell_of(value))) return;
  layout.assign(cell, detail::cell_of(value));
  if (detail::is_resource(*found.type)) return;
  signature_->storage->mark_changed(entities()[row], *found.type);
  if (detail::WriteDigest* const writes = detail::current_write_digest) {
    writes->add(detail::WriteDigest::Op::set, entities()[row].id(), found.type,
                detail::digest(found.index, detail::digest_column(layout, cell, 1)));
  }
}

}  // namespace orrery
