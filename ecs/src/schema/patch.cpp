#include "orrery/patch.hpp"

#include <algorithm>

#include "schema/cell.hpp"
#include "schema/errors.hpp"

namespace orrery {

Patch::Patch(const Value& value) : type_(&value.type()) {
  for (std::size_t field = 0; field < type_->fields().size(); ++field) {
    entries_.push_back({field, Column(value.get(field)), true});
  }
}

Patch& Patch::set(std::size_t field, const Scalar& value) { return set({type_, field}, value); }

Patch& Patch::set(std::size_t field, Column values) {
  return set({type_, field}, std::move(values));
}

Patch& Patch::set(const FieldRef& field, const Scalar& value) {
  detail::require_value(field, value);
  const bool bare = type_of(value) != field.shape().type();
  return put(
      {index_of(field), Column(bare ? detail::in_optional(value) : value), true, field.path});
}

Patch& Patch::set(const FieldRef& field, Column values) {
  detail::require_field(field);
  const FieldType given = values.type();
  if (given != FieldType::compound && given != field.shape().type() &&
      given == field.shape().without_optional().type()) {
    Column wrapped(FieldType::compound, values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      wrapped.set(row, detail::in_optional(values.at(row)));
    }
    values = std::move(wrapped);
  }
  detail::require_field(field, values.type());
  if (given == FieldType::compound) {
    for (const Packed& value : values.as<Packed>()) {
      if (!is_packed(field.shape(), value.bytes)) detail::require_value(field, value);
    }
  }
  return put({index_of(field), std::move(values), false, field.path});
}

Patch& Patch::merge(const Patch& later) {
  for (const Entry& entry : later.entries_) {
    put({index_of({later.type_, entry.field}), entry.values, entry.shared, entry.path});
  }
  return *this;
}

bool Patch::has_paths() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) { return !entry.path.empty(); });
}

std::size_t Patch::index_of(const FieldRef& field) const {
  if (field.type == type_) return field.index;
  throw detail::invalid_argument("a patch of " + type_->name() + " cannot set " +
                                 field.full_name());
}

Patch& Patch::put(Entry entry) {
  if (entry.path.empty()) {
    std::erase_if(entries_, [&](const Entry& earlier) { return earlier.field == entry.field; });
  }
  entries_.push_back(std::move(entry));
  return *this;
}

}  // namespace orrery
