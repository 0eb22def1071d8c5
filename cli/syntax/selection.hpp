#pragma once

#include "cli/invocation.hpp"
#include "cli/syntax/catalog.hpp"

namespace orrery::cli {

inline const Flag without_flag{"--without", "TYPE,...",
                               "Only entities that lack these components or relations"};
inline const Flag fields_flag{"--fields", "FIELD,...",
                              "Show these fields or components, and not those of the terms"};
inline const Flag relations_flag{"--relations", "RELATION,...",
                                 "Also show the entities' relations, or fields of them"};

/// The help text for the terms that select entities.
inline constexpr const char* selection_help = R"(An entity must match every term:
  Health                has this component
  'Health.current<10'   compares so, by = != < <= > or >=
  Bag.items.0.id=sword  compares a part, which is null if it is missing
  Likes, Likes:ID       has this relation to any entity, or to that one)";

/// Builds a selector from these operands, which are ids and terms, and from --without.
v1::Selector selector_of(const Words& words, const Invocation& invocation, const Catalog& catalog);

/// Returns the fields of --fields, or else the fields that these operands name. Each is a full path
/// or a tag's name.
Words shown_fields(const Words& words, const Invocation& invocation, const Catalog& catalog);

/// Returns the full paths of --relations.
Words shown_relations(const Invocation& invocation, const Catalog& catalog);

/// Expands the names of types and of their parts into full paths, without duplicates.
Words expand_fields(const std::vector<Term>& names, const Catalog& catalog);

void add_comparisons(const Term& term, const Catalog& catalog,
                     google::protobuf::RepeatedPtrField<v1::Comparison>& comparisons);

/// Builds a pattern from `Likes` or `Likes:ID`.
v1::RelationPattern pattern_of(const Term& term);

}  // namespace orrery::cli
