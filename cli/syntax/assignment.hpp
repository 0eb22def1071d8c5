#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/syntax/catalog.hpp"

namespace orrery::cli {

/// The help text for the terms that assign values.
inline constexpr const char* assignment_help = R"(Terms:
  Health                     adds a component, with its defaults
  Health.current=40          sets a field, and adds the component if need be
  Transform.position=1,2,3   sets nested fields or an array, in order
  Likes:ID                   adds a relation to that entity
  Likes:ID.amount=3          and gives it a value)";

/// Parses text as a value of `type`. Text that does not parse is sent as a string, so that the
/// daemon rejects it with an error that names the field.
google::protobuf::Value parse_value(const std::string& text, v1::FieldType type);

/// Returns each field that a term names, with that field's part of the term's value.
/// `Transform.position=1,2,3` names three fields.
std::vector<std::pair<std::string, google::protobuf::Value>> values_of(const Term& term,
                                                                       const v1::Schema& type);

/// Applies `Type`, which sets nothing, or `Type.field=VALUE`.
void assign(const Term& term, const v1::Schema& type, google::protobuf::Struct& value);

/// Collects the components, resources and relations that the terms of `spawn` and `set` write.
struct Assignments {
  using Values = google::protobuf::Map<std::string, google::protobuf::Struct>;

  void add(const Term& term, const Catalog& catalog);

  Values components;
  Values resources;
  google::protobuf::RepeatedPtrField<v1::Relation> relations;
};

}  // namespace orrery::cli
