#include "cli/syntax/selection.hpp"

#include <algorithm>

#include "cli/syntax/assignment.hpp"
#include "cli/syntax/part.hpp"

namespace orrery::cli {
namespace {

/// Parses the words that are not ids as terms, with each bundle replaced by its components.
std::vector<Term> selecting_terms(const Words& words, const Catalog& catalog) {
  std::vector<Term> terms;
  for (const std::string& word : words) {
    if (parse_entity_id(word)) continue;
    const v1::Bundle* bundle = catalog.bundle(word);
    for (const std::string& part : bundle != nullptr ? components_of(*bundle) : Words{word}) {
      terms.push_back(parse_term(part));
    }
  }
  return terms;
}

}  // namespace

v1::Selector selector_of(const Words& words, const Invocation& invocation, const Catalog& catalog) {
  v1::Selector selector;
  for (const std::string& word : words) {
    if (const auto entity = parse_entity_id(word)) selector.mutable_entities()->add_ids(*entity);
  }
  for (const Term& term : selecting_terms(words, catalog)) {
    if (catalog.type(term).kind() == v1::KIND_RELATION) {
      *selector.add_related() = pattern_of(term);
    } else if (term.op) {
      add_comparisons(term, catalog, *selector.mutable_where());
    } else {
      parts_at(catalog.type(term), term.path);
      selector.add_all_of(term.name);
    }
  }
  for (const Term& term : parse_term_lists(invocation.values("--without"))) {
    if (catalog.type(term).kind() == v1::KIND_RELATION) {
      *selector.add_not_related() = pattern_of(term);
    } else if (term.bare()) {
      selector.add_none_of(term.name);
    } else {
      reject("--without takes whole components and relations, not \"{}\"", term.word);
    }
  }
  return selector;
}

Words shown_fields(const Words& words, const Invocation& invocation, const Catalog& catalog) {
  std::vector<Term> names = parse_term_lists(invocation.values("--fields"));
  for (const Term& term : names) {
    if (catalog.type(term).kind() == v1::KIND_RELATION) {
      reject("{} is a relation; show it with --relations", term.name);
    }
  }
  if (!names.empty()) return expand_fields(names, catalog);
  for (Term& term : selecting_terms(words, catalog)) {
    const v1::Schema& type = catalog.type(term);
    if (type.kind() == v1::KIND_RELATION || type.fields().empty()) continue;
    term.op.reset();
    names.push_back(std::move(term));
  }
  return expand_fields(names, catalog);
}

Words shown_relations(const Invocation& invocation, const Catalog& catalog) {
  return expand_fields(parse_term_lists(invocation.values("--relations")), catalog);
}

Words expand_fields(const std::vector<Term>& names, const Catalog& catalog) {
  Words paths;
  const auto add = [&](const std::string& path) {
    if (std::ranges::count(paths, path) == 0) paths.push_back(path);
  };
  for (const Term& term : names) {
    if (term.op || term.target) reject("\"{}\" is not the name of a type or field", term.word);
    const std::vector<Part> parts = parts_at(catalog.type(term), term.path);
    if (parts.empty()) add(term.name);
    for (const Part& part : parts) add(term.name + '.' + part.path);
  }
  return paths;
}

void add_comparisons(const Term& term, const Catalog& catalog,
                     google::protobuf::RepeatedPtrField<v1::Comparison>& comparisons) {
  if (!term.op) reject("\"{}\" compares nothing; write 'Type.field<VALUE', in quotes", term.word);
  if (term.op == v1::Comparison::OP_EQ && term.value.starts_with('=')) {
    reject("\"{}\" has == where one = is needed", term.word);
  }
  const v1::Schema& type = catalog.type(term);
  const auto require_one = [&](std::size_t count) {
    if (term.op == v1::Comparison::OP_EQ || count <= 1) return;
    reject("\"{}\" names several fields, which only = can compare; name one", term.word);
  };
  require_one(parts_at(type, term.path).size());
  PathValues values = values_of(term, type);
  require_one(values.size());
  // With no comparison, the term would hold for every entity.
  if (values.empty()) reject("\"{}\" compares no field", term.word);
  for (auto& [field, value] : values) {
    v1::Comparison& comparison = *comparisons.Add();
    comparison.set_field(type.name() + '.' + field);
    comparison.set_op(*term.op);
    *comparison.mutable_value() = std::move(value);
  }
}

v1::RelationPattern pattern_of(const Term& term) {
  if (!term.bare()) reject("a relation is matched by its target alone, as in {}:ID", term.name);
  v1::RelationPattern pattern;
  pattern.set_type(term.name);
  if (term.target) {
    pattern.set_target(*term.target);
  } else {
    pattern.set_any_target(true);
  }
  return pattern;
}

}  // namespace orrery::cli
