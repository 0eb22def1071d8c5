#include <algorithm>

#include "orrery/chunk.hpp"
#include "orrery/world.hpp"
#include "query/scratch.hpp"
#include "schema/digest.hpp"
#include "schema/errors.hpp"
#include "storage/storage.hpp"
#include "storage/write_digest.hpp"

namespace orrery {
namespace detail {

void* column_start(Storage& storage, const IterContext& iter, const FieldRef& field,
                   FieldType expected, bool writes) {
  const Type& type = *field.type;
  require_kind(type, is_table(type), "a table component, so it has no columns; use get and set");
  require_field(field, expected);
  if (!field.path.empty() || owns_memory(expected)) {
    throw invalid_argument(field.full_name() + " has no column of its own; use get and set");
  }
  const RowRange rows = rows_of(iter);
  const FieldLayout& layout = type.layout().fields()[field.index];
  if (writes) storage.tables.mark_changed(rows, type);
  if (type.layout().is_whole()) return iter.scratch->lent_columns.lend(rows, type, layout, writes);
  if (writes && current_write_digest != nullptr) {
    current_write_digest->borrow_column(rows, type, layout);
  }
  return rows.chunk->cell(type, layout, rows.row);
}

void* whole_rows_start(Storage& storage, const IterContext& iter, const Type& type, bool writes) {
  const RowRange rows = rows_of(iter);
  if (writes) {
    storage.tables.mark_changed(rows, type);
    iter.scratch->lent_columns.lend_rows(type);
  }
  return rows.chunk->record(type, rows.row);
}

void return_columns(const IterContext& iter) noexcept {
  iter.scratch->lent_columns.return_all(iter);
}

std::size_t field_at_offset(const Type& type, std::size_t offset) {
  const std::vector<std::uint32_t>& offsets = type.layout().struct_layout().offsets;
  return std::ranges::find(offsets, offset) - offsets.begin();
}

}  // namespace detail

namespace {

std::byte* cell_in_rows(const detail::Storage& storage, std::span<const Entity> entities,
                        const FieldRef& field, std::size_t row) {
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
  FieldRef field = signature_->world->field(path);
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
  const detail::FieldLayout& layout = found.type->layout().fields()[found.index];
  const std::byte* const cell = cell_in_rows(*signature_->storage, entities(), found, row);
  const std::byte* const lent = iter_->scratch->lent_columns.find(layout);
  return layout.get(lent != nullptr ? lent + row * layout.bytes : cell, found.path);
}

void Rows::set(std::string_view field, std::size_t row, const Scalar& value) const {
  const FieldRef found = declared(field, true);
  detail::require_value(found, value);
  const detail::FieldLayout& layout = found.type->layout().fields()[found.index];
  std::byte* const cell = cell_in_rows(*signature_->storage, entities(), found, row);
  if (std::byte* const lent = iter_->scratch->lent_columns.find(layout)) {
    layout.set(lent + row * layout.bytes, value);
  }
  if (!layout.set(cell, value, found.path) || detail::is_resource(*found.type)) return;
  signature_->storage->mark_changed(entities()[row], *found.type);
  if (detail::WriteDigest* const writes = detail::current_write_digest) {
    writes->add(detail::WriteDigest::Op::set, entities()[row].id(), found.type,
                detail::digest(found.index, detail::digest_column(layout, cell, 1)));
  }
}

}  // namespace orrery
