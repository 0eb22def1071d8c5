#include "query/terms.hpp"

#include <algorithm>

#include "orrery/detail/filters.hpp"
#include "query/system_body.hpp"
#include "schema/errors.hpp"
#include "schema/kinds.hpp"

namespace orrery::detail {
namespace {

void require_fitting_kind(const Term& term) {
  term.target ? require_relation(*term.type) : require_attachable(*term.type);
}

bool excludes(const Terms& terms, const Type& type) {
  return std::ranges::count(terms.selector.none_of, &type, &Term::type) != 0 ||
         (terms.exactly && std::ranges::count(*terms.exactly, &type) == 0);
}

bool requires_excluded_type(const Terms& requiring, const Terms& other) {
  return std::ranges::any_of(requiring.selector.all_of, [&](const Term& term) {
    return is_table(*term.type) && excludes(other, *term.type);
  });
}

}  // namespace

void require_valid(const Selector& selector, const TypeRegistry& registry) {
  for (const auto* terms : {&selector.all_of, &selector.none_of}) {
    for (const Term& term : *terms)
      require_fitting_kind({&registry.require_own(term.type), term.target});
  }
  for (const Comparison& comparison : selector.where) {
    require_component(registry.require_own(comparison.field.type));
    require_value(comparison.field, comparison.value);
    if (type_of(comparison.value) == FieldType::compound &&
        comparison.op > Comparison::Op::not_equal) {
      throw invalid_argument(comparison.field.full_name() +
                             " can only be equal to that value, or not");
    }
  }
}

bool disjoint(const Terms& a, const Terms& b) {
  return requires_excluded_type(a, b) || requires_excluded_type(b, a);
}

void add_filter(Signature& signature, Filter filter, const Term& term) {
  require_fitting_kind(term);
  Terms& terms = signature.terms;
  if (filter == Filter::changed || filter == Filter::added) {
    require_component(*term.type);
    (filter == Filter::changed ? terms.changed : terms.added).push_back(term.type);
    signature.accesses.push_back({term.type, false, Access::Scope::filter});
  }
  if (filter == Filter::exactly) terms.exactly->push_back(term.type);
  (filter == Filter::without ? terms.selector.none_of : terms.selector.all_of).push_back(term);
}

void add_filters(Signature& signature, Filter filter, std::span<const TypeKey* const> keys) {
  if (filter == Filter::exactly && !signature.terms.exactly) signature.terms.exactly.emplace();
  for (const TypeKey* key : keys) add_filter(signature, filter, {&signature.type(*key)});
}

void add_predicate(Signature& signature, const CallableInfo& info, void* predicate) {
  const std::size_t first = signature.accesses.size();
  signature.terms.predicates.push_back(std::make_shared<SystemBody>(info, predicate, signature));
  for (Access& access : std::span(signature.accesses).subspan(first)) {
    if (access.scope == Access::Scope::row) access.scope = Access::Scope::filter;
  }
}

void Signature::use_row(const Type& type, bool writes, bool optional) {
  accesses.push_back({&type, writes, Access::Scope::row});
  if (!optional) terms.selector.all_of.push_back({&type});
}

void Signature::use_anywhere(const Type& type, bool writes) {
  accesses.push_back({&type, writes, Access::Scope::anywhere});
  serial = serial || writes;
}

void Signature::use_member(const Type& resource, const void* member) {
  const std::ptrdiff_t offset = static_cast<const char*>(member) -
                                static_cast<const char*>(resource_record(*storage, resource));
  accesses.push_back({&resource, true, Access::Scope::anywhere, offset});
}

}  // namespace orrery::detail
