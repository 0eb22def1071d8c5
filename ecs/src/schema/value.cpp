#include "orrery/value.hpp"

#include <algorithm>
#include <utility>

#include "schema/errors.hpp"
#include "schema/fields.hpp"
#include "schema/layout.hpp"

namespace orrery {

Value::Value(const Type& type) : Value(type, type.layout().defaults()) {}

Value::Value(const Type& type, const void* record)
    : type_(type.shared_from_this()), record_(type.layout().clone(record)) {}

Value::Value(Value&& other) noexcept
    : type_(std::move(other.type_)), record_(std::exchange(other.record_, nullptr)) {}

Value& Value::operator=(Value other) noexcept {
  std::swap(type_, other.type_);
  std::swap(record_, other.record_);
  return *this;
}

Value::~Value() {
  if (record_ != nullptr) type_->layout().release(record_);
}

Scalar Value::get(std::size_t field) const {
  detail::require_field({type_.get(), field});
  const detail::FieldLayout& layout = type_->layout().fields()[field];
  return layout.get(layout.address_in(record_));
}

void Value::set(std::size_t field, const Scalar& scalar) {
  detail::require_value({type_.get(), field}, scalar);
  const detail::FieldLayout& layout = type_->layout().fields()[field];
  layout.set(layout.address_in(record_), scalar);
}

Scalar Value::get(std::string_view path) const {
  const FieldRef field = type_->field(path);
  const detail::FieldLayout& layout = type_->layout().fields()[field.index];
  return layout.get(layout.address_in(record_), field.path);
}

void Value::set(std::string_view path, const Scalar& scalar) {
  const FieldRef field = type_->field(path);
  detail::require_value(field, scalar);
  const detail::FieldLayout& layout = type_->layout().fields()[field.index];
  layout.set(layout.address_in(record_), scalar, field.path);
}

void Value::require_fields_of(const detail::TypeDefinition& definition) const {
  const auto same = [](const Field& a, const Field& b) {
    return a.name == b.name && a.type() == b.type() &&
           (a.type() != FieldType::compound || a.shape == b.shape);
  };
  detail::StructLayout wanted = definition.struct_layout;
  wanted.whole = type_->layout().is_whole();
  if (!std::ranges::equal(type_->fields(), detail::flattened(definition.schema.fields), same) ||
      type_->layout().struct_layout() != wanted) {
    throw detail::invalid_argument("this value is a " + type_->name() +
                                   ", whose fields are not those of " + definition.schema.name);
  }
}

}  // namespace orrery
