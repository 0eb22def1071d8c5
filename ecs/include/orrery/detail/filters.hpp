#pragma once

#include <span>
#include <string_view>

#include "orrery/detail/kernel.hpp"

namespace orrery::detail {

enum class Filter { with, without, exactly, changed, added };

/// Throws if the type's kind does not fit the filter.
void add_filter(Signature& signature, Filter filter, const Term& term);
void add_filters(Signature& signature, Filter filter, std::span<const TypeKey* const> keys);
/// Moves the callable out of `predicate`.
void add_predicate(Signature& signature, const CallableInfo& info, void* predicate);

template <class... C>
void add_filters(Signature& signature, Filter filter, Types<C...> /*components*/) {
  static_assert(((Component<C> || Relation<C>) && ...),
                "a filter names components, bundles or relations");
  add_filters(signature, filter, KeysOf<Types<C...>>::keys);
}

/// The filter methods that systems and queries share. A row must pass every filter, and have the
/// components that the callable takes by reference. Self is a handle, so each method returns a copy
/// of it.
template <class Self>
class Filters {
 public:
  /// Matches entities that have these components and bundles, and these relations to any target.
  template <class... T>
  Self with() {
    return filter<T...>(Filter::with);
  }
  /// Matches entities that have the relation R to this target.
  template <Relation R>
  Self with(Entity target) {
    return filter(Filter::with, {&type_in<R>(edited()), target});
  }
  Self with(std::string_view type) { return filter(Filter::with, named(type)); }

  /// Matches entities that have none of these components, and none of these relations to any
  /// target.
  template <class... T>
  Self without() {
    static_assert(!(HasRole<T, Role::bundle> || ...), "without takes components, not a bundle");
    return filter<T...>(Filter::without);
  }
  template <Relation R>
  Self without(Entity target) {
    return filter(Filter::without, {&type_in<R>(edited()), target});
  }
  Self without(std::string_view type) { return filter(Filter::without, named(type)); }

  /// Matches entities that have these components and bundles, and no other table component.
  template <class... T>
  Self exactly() {
    return filter<T...>(Filter::exactly);
  }

  /// Matches entities whose T was added, or changed in any bit, since this system or query last
  /// ran. The first run matches every entity that has a T.
  template <Component T>
  Self changed() {
    return filter<T>(Filter::changed);
  }
  Self changed(std::string_view type) { return filter(Filter::changed, named(type)); }

  /// Matches entities whose T was added since this system or query last ran. The first run matches
  /// every entity that has a T.
  template <Component T>
  Self added() {
    return filter<T>(Filter::added);
  }
  Self added(std::string_view type) { return filter(Filter::added, named(type)); }

  /// Matches the rows for which `predicate` returns true. It takes the same parameters as `each`,
  /// but may only read.
  template <class F>
  Self where(F predicate) {
    add_predicate(edited(), callable_info<in_predicate, F>, &predicate);
    return self();
  }

 private:
  friend Self;
  Filters() = default;

  Self& self() { return static_cast<Self&>(*this); }
  Signature& edited() { return self().edit(); }
  Term named(std::string_view type) { return {&edited().world->type(type)}; }

  template <class... T>
  Self filter(Filter kind) {
    add_filters(edited(), kind, ComponentsOf<T...>{});
    return self();
  }
  Self filter(Filter kind, const Term& term) {
    add_filter(edited(), kind, term);
    return self();
  }
};

}  // namespace orrery::detail
