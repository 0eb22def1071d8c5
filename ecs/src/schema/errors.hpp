// Makes the errors that are thrown throughout the library.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "orrery/error.hpp"
#include "orrery/host/suggestion.hpp"
#include "orrery/type.hpp"

namespace orrery::detail {

using host::quote;
using host::suggestion;

inline Error invalid_argument(const std::string& message) {
  return {Error::Code::invalid_argument, message};
}

inline Error failed_precondition(const std::string& message) {
  return {Error::Code::failed_precondition, message};
}

inline Error limit_exceeded(const std::string& message) {
  return {Error::Code::limit_exceeded, message};
}

inline Error not_alive(Entity entity) {
  return {Error::Code::not_found, "entity " + std::to_string(entity.id()) + " is not alive"};
}

/// `wanted` includes its article, as in "a relation".
inline Error wrong_kind(const Type& type, const std::string& wanted) {
  const bool vowel = type.kind() == Kind::event || type.kind() == Kind::input;
  return invalid_argument(type.name() + (vowel ? " is an " : " is a ") +
                          std::string(to_string(type.kind())) + ", not " + wanted);
}

/// Returns `suggestion` for `unknown` among the names of `items`.
template <class Items, class Name>
std::string suggest(std::string_view unknown, const Items& items, Name name) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(std::invoke(name, item));
  return suggestion(unknown, names);
}

/// Returns the field's full name, such as "Health.current".
inline std::string path_of(FieldRef field) { return field.type->name() + '.' + field.field().name; }

/// Throws unless the field exists and has the type `given`.
void require_field(FieldRef field, FieldType given);
void require_field(FieldRef field);

/// Returns the message of the exception that is being handled.
std::string current_exception_message();

}  // namespace orrery::detail
