// Reads the fields of a ComponentRef, whether records or a patch hold its values.
#pragma once

#include <algorithm>
#include <cstddef>

#include "orrery/detail/type_key.hpp"
#include "orrery/patch.hpp"
#include "schema/layout.hpp"

namespace orrery::detail {

inline ComponentRef ref_to_patch(const Patch& patch) {
  return {.type = &patch.type(), .patch = &patch};
}
inline ComponentRef ref_to_record(const Type& type, const void* record) {
  return {.type = &type, .record = record};
}

/// `ref` must be an element of `refs`.
inline bool is_first_of_its_type(std::span<const ComponentRef> refs, const ComponentRef& ref) {
  return &*std::ranges::find(refs, ref.type, &ComponentRef::type) == &ref;
}

/// Returns an entry's values from `row` on.
inline ColumnView values_of(const Patch::Entry& entry, std::size_t row) {
  const FieldType type = entry.values.type();
  const ColumnView all{static_cast<std::byte*>(const_cast<void*>(entry.values.data(type))),
                       entry.shared ? 0 : bytes_of(type)};
  return {all[row], all.stride};
}

inline const std::byte* record_of(const ComponentRef& ref, std::size_t row) {
  return static_cast<const std::byte*>(ref.record) + row * ref.stride;
}

/// Writes row `row` of a patch that has no paths to the cells that `cell_of(field)` returns.
/// Returns whether any bit changed.
template <class CellOf>
bool assign_patch(const Patch& patch, std::size_t row, CellOf cell_of) {
  const std::span<const FieldLayout> fields = patch.type().layout().fields();
  bool changed = false;
  for (const Patch::Entry& entry : patch.entries()) {
    const FieldLayout& field = fields[entry.field];
    std::byte* const cell = cell_of(field);
    const std::byte* const value = values_of(entry, row).first;
    if (field.holds(cell, value)) continue;
    field.write(cell, value);
    changed = true;
  }
  return changed;
}

inline bool assign_to_record(void* record, const ComponentRef& ref, std::size_t row = 0) {
  if (ref.patch == nullptr) return ref.type->layout().assign(record, record_of(ref, row));
  return assign_patch(*ref.patch, row,
                      [&](const FieldLayout& field) { return field.address_in(record); });
}

}  // namespace orrery::detail
