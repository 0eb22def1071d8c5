#include "orrery/value.hpp"

#include <algorithm>
#include <utility>

#include "schema/errors.hpp"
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
  return detail::read_cell(layout.type, layout.address_in(record_));
}

void Value::set(std::size_t field, const Scalar& scalar) {
  detail::require_field({type_.get(), field}, type_of(scalar));
  const detail::FieldLayout& layout = type_->layout().fields()[field];
  layout.assign(layout.address_in(record_), detail::cell_of(scalar));
}

void Value::require_fields_of(const detail::TypeDefinition& definition) const {
  const auto same = [](const Field& a, const Field& b) {
    return a.name == b.name && a.type() == b.type();
  };
  if (!std::ranges::equal(type_->fields(), definition.schema.fields, same) ||
      type_->layout().struct_layout() != definition.struct_layout) {
    throw detail::invalid_argument("this value is a " + type_->name() +
                                   ", whose fields are not those of " + definition.schema.name);
  }
}

}  // namespace orrery
