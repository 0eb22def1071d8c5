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
  Bag.tags=red,new           replaces a list; so does 'Bag.tags=[red,new]'
  'Bag.prices={sword:5}'     replaces a map; values nest, as in JSON
  Bag.items.3.count=2        sets a part; the index just past a list's end appends
  Bag.prices.sword=null      removes an entry or an element, or empties an optional
  'Door.allows=open|lock'    gives an enum or flags by name
  Likes:ID                   adds a relation to that entity, if it is missing
  Likes:ID.amount=3          sets a field of it, and keeps the others)";

using PathValues = std::vector<std::pair<std::string, google::protobuf::Value>>;

/// Returns each path that a term names, with that path's part of the term's value.
/// `Transform.position=1,2,3` names three, and a list or a map is one.
PathValues values_of(const Term& term, const v1::Schema& type);

/// The same for a term that writes: `Type`, which sets nothing, or `Type.field=VALUE`.
PathValues assigned_values(const Term& term, const v1::Schema& type);

/// Collects the components, resources and relations that the terms of `spawn` and `set` write.
struct Assignments {
  using Values = google::protobuf::Map<std::string, google::protobuf::Struct>;

  void add(const Term& term, const Catalog& catalog);

  Values components;
  Values resources;
  google::protobuf::RepeatedPtrField<v1::Relation> relations;
};

}  // namespace orrery::cli
