#pragma once

#include "orrery/type.hpp"

namespace orrery::detail {

inline bool is_table(const Type& type) { return type.kind() == Kind::component; }
inline bool is_sparse(const Type& type) { return type.kind() == Kind::sparse_component; }
inline bool is_component(const Type& type) { return is_table(type) || is_sparse(type); }
inline bool is_relation(const Type& type) { return type.kind() == Kind::relation; }
inline bool is_resource(const Type& type) { return type.kind() == Kind::resource; }
inline bool is_message(const Type& type) {
  return type.kind() == Kind::event || type.kind() == Kind::input;
}

/// Where the order of types can show in a result, it is this one, which unlike that of their ids
/// does not depend on who named a type first.
struct ByName {
  bool operator()(const Type* a, const Type* b) const { return a->name() < b->name(); }
};

}  // namespace orrery::detail
