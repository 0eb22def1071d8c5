#include "schema/errors.hpp"

namespace orrery::detail {

void require_field(FieldRef field) {
  if (field.type == nullptr) throw invalid_argument("a field is given without its type");
  if (field.index < field.type->fields().size()) return;
  throw invalid_argument(field.type->name() + " has no field number " +
                         std::to_string(field.index));
}

void require_field(FieldRef field, FieldType given) {
  require_field(field);
  if (field.field().type() == given) return;
  throw invalid_argument(path_of(field) + " is " + std::string(to_string(field.field().type())) +
                         ", not " + std::string(to_string(given)));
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
