// Makes the errors that are thrown throughout the library.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "orrery/error.hpp"
#include "orrery/host/suggestion.hpp"
#include "orrery/patch.hpp"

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
  if (host::WithoutSuggestions::active()) return {};
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(std::invoke(name, item));
  return suggestion(unknown, names);
}

/// The largest struct, and the largest fixed part of any value.
inline constexpr std::size_t max_record_bytes = std::size_t{256} << 20;

inline Error too_large(const std::string& what) {
  return limit_exceeded(what + " is larger than the limit of 256 MiB");
}

/// Whether the value is one of the shape, or a plain scalar for an optional one.
[[nodiscard]] bool fits(const Shape& shape, const Scalar& value);
[[nodiscard]] Error wrong_type(const std::string& what, const Shape& shape, const Scalar& value);

/// Throws unless the field exists.
void require_field(const FieldRef& field);
/// Also throws unless the field has the type `given`.
void require_field(const FieldRef& field, FieldType given);
/// Also throws unless the value fits the field.
void require_value(const FieldRef& field, const Scalar& value);
/// Throws unless the entry has a value for each of the rows.
void require_rows(const Type& type, const Patch::Entry& entry, std::size_t rows);

/// Returns the message of the exception that is being handled.
std::string current_exception_message();

}  // namespace orrery::detail
