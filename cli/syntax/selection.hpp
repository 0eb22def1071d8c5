#pragma once

#include "cli/invocation.hpp"
#include "cli/syntax/catalog.hpp"

namespace orrery::cli {

inline const Flag without_flag{"--without", "COMPONENT,...", "Only entities that lack these"};
inline const Flag fields_flag{"--fields", "FIELD,...",
                              "Show these fields or components, and not those of the terms"};

/// The help text for the terms that select entities.
inline constexpr const char* selection_help = R"(An entity must match every term:
  Health                has this component
  'Health.current<10'   compares so, by = != < <= > or >=
  Likes, Likes:ID       has this relation to any entity, or to that one)";

/// Builds a selector from the operands and --without.
v1::Selector selector_of(const Invocation& invocation, const Catalog& catalog);

/// Returns the fields of --fields, or else the fields that the operands name. Each is a full path
/// or a tag's name.
Words shown_fields(const Invocation& invocation, const Catalog& catalog);

/// Expands names of components and fields into full paths, without duplicates.
Words expand_fields(const Words& names, const Catalog& catalog);

void add_comparisons(const Term& term, const Catalog& catalog,
                     google::protobuf::RepeatedPtrField<v1::Comparison>& comparisons);

/// Builds a pattern from `Likes` or `Likes:ID`.
v1::RelationPattern pattern_of(const Term& term);

}  // namespace orrery::cli
