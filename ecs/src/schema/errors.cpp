#include "schema/errors.hpp"

namespace orrery::detail {

bool fits(const Shape& shape, const Scalar& value) {
  const auto* const packed = std::get_if<Packed>(&value);
  if (packed == nullptr) return shape.without_optional().type() == type_of(value);
  return shape.type() == FieldType::compound && is_packed(shape, packed->bytes);
}

Error wrong_type(const std::string& what, const Shape& shape, const Scalar& value) {
  const bool packed = type_of(value) == FieldType::compound;
  return invalid_argument(what + " is " + to_string(shape) + ", not " +
                          (packed ? "these packed bytes" : std::string(to_string(type_of(value)))));
}

void require_field(const FieldRef& field) {
  if (field.type == nullptr) throw invalid_argument("a field is given without its type");
  if (field.index < field.type->fields().size()) return;
  throw invalid_argument(field.type->name() + " has no field number " +
                         std::to_string(field.index));
}

void require_field(const FieldRef& field, FieldType given) {
  require_field(field);
  if (field.shape().type() == given) return;
  throw invalid_argument(field.full_name() + " is " + to_string(field.shape()) + ", not " +
                         std::string(to_string(given)));
}

void require_value(const FieldRef& field, const Scalar& value) {
  require_field(field);
  if (!fits(field.shape(), value)) throw wrong_type(field.full_name(), field.shape(), value);
}

void require_rows(const Type& type, const Patch::Entry& entry, std::size_t rows) {
  if (entry.shared || entry.values.size() == rows) return;
  throw invalid_argument(FieldRef{&type, entry.field, entry.path}.full_name() + " has " +
                         std::to_string(entry.values.size()) + " values for " +
                         std::to_string(rows) + " rows");
}

std::string current_exception_message() {
  try {
    throw;
  } catch (const std::exception& error) {
    return *error.what() == '\0' ? "an exception with no message" : error.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

}  // namespace orrery::detail
