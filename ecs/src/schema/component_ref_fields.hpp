// Reads the fields of a ComponentRef, whether records or a patch hold its values.
#pragma once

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

/// Calls `visit(field, value, stride)` for each field that `ref` gives. `value` points to the field
/// in `row`, and `stride` is the distance to the next row's value.
template <class Visit>
void each_given_field(const ComponentRef& ref, std::size_t row, Visit visit) {
  const std::span<const FieldLayout> fields = ref.type->layout().fields();
  if (ref.patch == nullptr) {
    for (const FieldLayout& field : fields) {
      visit(field, field.address_in(ref.record) + row * ref.stride, ref.stride);
    }
    return;
  }
  for (const Patch::Entry& entry : ref.patch->entries()) {
    const FieldLayout& field = fields[entry.field];
    const std::size_t stride = entry.shared ? 0 : field.bytes;
    visit(field, static_cast<const std::byte*>(entry.values.data(field.type)) + row * stride,
          stride);
  }
}

/// Writes row `row` of `ref` to the cells that `cell_of(field)` returns. Returns whether any bit
/// changed.
template <class CellOf>
bool assign_given(const ComponentRef& ref, std::size_t row, CellOf cell_of) {
  bool changed = false;
  each_given_field(ref, row, [&](const FieldLayout& field, const std::byte* value, std::size_t) {
    std::byte* const cell = cell_of(field);
    if (field.same(cell, value)) return;
    field.assign(cell, value);
    changed = true;
  });
  return changed;
}

inline bool assign_to_record(void* record, const ComponentRef& ref, std::size_t row = 0) {
  return assign_given(ref, row, [&](const FieldLayout& field) { return field.address_in(record); });
}

}  // namespace orrery::detail
