#include "world/paths.hpp"

#include <algorithm>

#include "schema/errors.hpp"
#include "storage/storage.hpp"

namespace orrery::detail {
namespace {

/// Returns the cell that an entity's paths start from.
const void* starting_cell(const Storage& storage, const Type& type, const FieldLayout& field,
                          Entity entity) {
  if (is_resource(type)) return field.address_in(storage.resource(type));
  if (is_component(type) && entity_has(storage, type, entity)) {
    return storage.cell(entity, type, field);
  }
  return field.address_in(type.layout().defaults());
}

/// Returns the field's new values, or one value if it is the same for every row.
Column resolve_field(const Storage& storage, std::span<const Entity> entities, const Type& type,
                     std::span<const Patch::Entry* const> entries) {
  const FieldLayout& field = type.layout().fields()[entries[0]->field];
  std::size_t rows = std::max<std::size_t>(entities.size(), 1);
  const auto each_row = std::ranges::find(entries, false, &Patch::Entry::shared);
  if (entities.empty() && each_row != entries.end()) rows = (*each_row)->values.size();
  for (const Patch::Entry* entry : entries) require_rows(type, *entry, rows);

  Column values(FieldType::compound, rows);
  for (std::size_t row = 0; row < rows; ++row) {
    Packed& value = values.as<Packed>()[row];
    field.read(starting_cell(storage, type, field, entities.empty() ? Entity{} : entities[row]),
               &value);
    for (const Patch::Entry* entry : entries) {
      Scalar given = entry->values.at(entry->shared ? 0 : row);
      if (entry->path.empty()) {
        value = std::get<Packed>(std::move(given));
      } else {
        entry->path.set(value, given);
      }
    }
  }
  return values;
}

}  // namespace

Patch resolve_paths(const Storage& storage, std::span<const Entity> entities, const Patch& patch) {
  const Type& type = patch.type();
  std::map<std::size_t, std::vector<const Patch::Entry*>> by_field;
  for (const Patch::Entry& entry : patch.entries()) by_field[entry.field].push_back(&entry);
  Patch resolved(type);
  for (const auto& [field, entries] : by_field) {
    const bool whole = entries.back()->path.empty();
    Column values = whole ? entries[0]->values : resolve_field(storage, entities, type, entries);
    const bool shared =
        (whole || entities.empty()) && std::ranges::all_of(entries, &Patch::Entry::shared);
    shared ? resolved.set(field, values.at(0)) : resolved.set(field, std::move(values));
  }
  return resolved;
}

}  // namespace orrery::detail
