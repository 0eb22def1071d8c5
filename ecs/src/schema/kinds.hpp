#pragma once

#include "orrery/type.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {

inline bool is_table(const Type& type) { return type.kind() == Kind::component; }
inline bool is_sparse(const Type& type) { return type.kind() == Kind::sparse_component; }
inline bool is_component(const Type& type) { return is_table(type) || is_sparse(type); }
inline bool is_relation(const Type& type) { return type.kind() == Kind::relation; }
inline bool is_resource(const Type& type) { return type.kind() == Kind::resource; }
inline bool is_message(const Type& type) {
  return type.kind() == Kind::event || type.kind() == Kind::input;
}

// Each `require_` function returns its argument, or throws if the type is of another kind.

inline const Type& require_kind(const Type& type, bool fits, const char* wanted) {
  if (!fits) throw wrong_kind(type, wanted);
  return type;  // NOLINT(bugprone-return-const-ref-from-parameter): a Type is never a temporary.
}
inline const Type& require_component(const Type& type) {
  return require_kind(type, is_component(type), "a component");
}
inline const Type& require_relation(const Type& type) {
  return require_kind(type, is_relation(type), "a relation");
}
/// Requires a type that an entity can have: a component or a relation.
inline const Type& require_attachable(const Type& type) {
  return require_kind(type, is_component(type) || is_relation(type), "a component or a relation");
}
inline const Type& require_resource(const Type& type) {
  return require_kind(type, is_resource(type), "a resource");
}
inline const Type& require_message(const Type& type) {
  return require_kind(type, is_message(type), "an event or an input");
}

/// Orders types by name. Use it wherever the order of types can affect a result, since the order of
/// ids depends on which code named a type first.
struct ByName {
  bool operator()(const Type* a, const Type* b) const { return a->name() < b->name(); }
};

/// Maps kinds that can migrate into each other to one value: table and sparse components, and
/// events and inputs.
inline Kind family_of(Kind kind) {
  if (kind == Kind::sparse_component) return Kind::component;
  return kind == Kind::input ? Kind::event : kind;
}

}  // namespace orrery::detail
