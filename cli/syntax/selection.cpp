#include "cli/syntax/selection.hpp"

#include <algorithm>

#include "cli/syntax/assignment.hpp"

namespace orrery::cli {
namespace {

/// Parses the operands as terms, with each bundle replaced by its components.
std::vector<Term> selecting_terms(const Invocation& invocation, const Catalog& catalog) {
  std::vector<Term> terms;
  for (const std::string& word : invocation.operands()) {
    if (parse_entity_id(word))
      reject("{0} is an id, and not a term; try `orreryctl get {0}`", word);
    const v1::Bundle* bundle = catalog.bundle(word);
    for (const std::string& part : bundle != nullptr ? components_of(*bundle) : Words{word}) {
      terms.push_back(parse_term(part));
    }
  }
  return terms;
}

}  // namespace

v1::Selector selector_of(const Invocation& invocation, const Catalog& catalog) {
  v1::Selector selector;
  for (const Term& term : selecting_terms(invocation, catalog)) {
    if (catalog.type(term).kind() == v1::KIND_RELATION) {
      *selector.add_related() = pattern_of(term);
    } else if (term.op) {
      add_comparisons(term, catalog, *selector.mutable_where());
    } else {
      fields_at(catalog.type(term), term.path);
      selector.add_all_of(term.name);
    }
  }
  for (const std::string& name : invocation.split_values("--without")) {
    selector.add_none_of(catalog.type(name).name());
  }
  return selector;
}

Words shown_fields(const Invocation& invocation, const Catalog& catalog) {
  if (invocation.has("--fields"))
    return expand_fields(invocation.split_values("--fields"), catalog);
  Words names;
  for (const Term& term : selecting_terms(invocation, catalog)) {
    const v1::Schema& type = catalog.type(term);
    if (type.kind() == v1::KIND_RELATION || type.fields().empty()) continue;
    names.push_back(term.path.empty() ? term.name : term.name + '.' + term.path);
  }
  return expand_fields(names, catalog);
}

Words expand_fields(const Words& names, const Catalog& catalog) {
  Words paths;
  const auto add = [&](const std::string& path) {
    if (std::ranges::count(paths, path) == 0) paths.push_back(path);
  };
  for (const std::string& name : names) {
    const Term term = parse_term(name);
    if (term.op || term.target) reject("\"{}\" is not the name of a component or field", name);
    const auto fields = fields_at(catalog.type(term), term.path);
    if (fields.empty()) add(term.name);
    for (const v1::Field* field : fields) add(term.name + '.' + field->name());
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
  if (term.op != v1::Comparison::OP_EQ && fields_at(type, term.path).size() > 1) {
    reject("\"{}\" names several fields, which only = can compare; name one", term.word);
  }
  for (auto& [field, value] : values_of(term, type)) {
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
