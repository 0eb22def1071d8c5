// Compile-time reflection of the structs that the macros in reflect.hpp describe. A struct is a
// tree: nested structs, fixed arrays and containers are the branches, and scalars the leaves.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "orrery/shape.hpp"

namespace orrery::detail {

/// Carries a type as a value, for overloads and generic lambdas.
template <class T>
struct Tag {
  using Type = T;
};

/// Says which macro described a struct. The first six values equal those of Kind.
enum class Role : std::uint8_t {
  component = 1,
  sparse_component,
  relation,
  resource,
  event,
  input,
  cascading_relation,
  bundle,
  plain,
};

/// The name of one member of a described struct, and the pointer to it.
template <class T, class M>
struct Member {
  const char* name;
  M T::* pointer;
};

/// Everything that a macro records about a struct.
template <class... Members>
struct Description {
  const char* name;
  /// The name of the file that has the macro, without its folders.
  const char* file;
  Role role;
  std::tuple<Members...> members;
};

template <class... Members>
constexpr Description<Members...> description(const char* name, const char* file, Role role,
                                              Members... members) {
  return {name, file, role, {members...}};
}

template <class T>
concept Described = requires { orrery_describe(Tag<T>{}); };

template <Described T>
inline constexpr auto description_of = orrery_describe(Tag<T>{});

/// The name that ORRERY_NAMED gave the struct, or else its own.
template <class T>
constexpr const char* name_of_struct() {
  if constexpr (requires { orrery_named(Tag<T>{}); }) {
    return orrery_named(Tag<T>{});
  } else {
    return description_of<T>.name;
  }
}

template <class T, Role... Roles>
concept HasRole = Described<T> && ((description_of<T>.role == Roles) || ...);

template <class T>
concept Component = HasRole<T, Role::component, Role::sparse_component>;
template <class T>
concept Relation = HasRole<T, Role::relation, Role::cascading_relation>;
template <class T>
concept Message = HasRole<T, Role::event, Role::input>;

template <class T>
concept OwnsMemory = std::is_same_v<T, std::string> || std::is_same_v<T, Bytes>;

template <class T>
concept Leaf = ((std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8) ||
               std::is_same_v<T, Entity> || OwnsMemory<T>;

template <class T>
inline constexpr std::size_t array_size = std::extent_v<T>;
template <class T, std::size_t N>
inline constexpr std::size_t array_size<std::array<T, N>> = N;

/// Gives the kind and the element of a container that a field can be.
template <class T>
struct Container {};
template <class E>
struct Container<std::vector<E>> {
  static constexpr Shape::Kind kind = Shape::Kind::list;
  using Element = E;
};
template <class K, class E, class Less>
  requires std::is_same_v<Less, std::less<K>> || std::is_same_v<Less, std::less<>>
struct Container<std::map<K, E, Less>> {
  static constexpr Shape::Kind kind = Shape::Kind::map;
  using Element = E;
};
template <class E>
struct Container<std::optional<E>> {
  static constexpr Shape::Kind kind = Shape::Kind::optional;
  using Element = E;
};

template <class T>
concept IsContainer = !Leaf<T> && requires { Container<T>::kind; };

/// The alternative of Scalar that holds a leaf of type L.
template <class L>
constexpr auto scalar_tag() {
  if constexpr (std::is_enum_v<L>) {
    return scalar_tag<std::underlying_type_t<L>>();
  } else if constexpr (std::is_integral_v<L> && !std::is_same_v<L, bool>) {
    constexpr std::size_t step = sizeof(L) == 8 ? 3 : sizeof(L) / 2;
    return Tag<std::variant_alternative_t<(std::is_signed_v<L> ? 1 : 5) + step, Scalar>>{};
  } else {
    return Tag<L>{};
  }
}
template <class L>
using ScalarOf = typename decltype(scalar_tag<L>())::Type;

template <class T>
constexpr std::size_t child_count() {
  if constexpr (Described<T>) {
    return std::tuple_size_v<decltype(description_of<T>.members)>;
  } else {
    static_assert(array_size<T> != 0,
                  "a field is a bool, number, enum, Entity, std::string, Bytes, fixed array, "
                  "std::vector, std::map or std::optional, or a struct described with "
                  "ORRERY_STRUCT");
    return array_size<T>;
  }
}

template <class T>
using Children = std::make_index_sequence<child_count<std::remove_cv_t<T>>()>;

template <std::size_t I, class T>
[[gnu::always_inline]] constexpr auto& child(T& value) {
  if constexpr (Described<std::remove_cv_t<T>>) {
    constexpr auto pointer = std::get<I>(description_of<std::remove_cv_t<T>>.members).pointer;
    return value.*pointer;
  } else {
    return value[I];
  }
}

template <std::size_t I, class T>
using Child = std::remove_reference_t<decltype(child<I>(std::declval<T&>()))>;

/// The size of part of a struct: its number of leaves, and their total bytes without padding.
struct Extent {
  std::size_t leaves = 0;
  std::size_t bytes = 0;

  friend constexpr Extent operator+(Extent a, Extent b) {
    return {a.leaves + b.leaves, a.bytes + b.bytes};
  }
};

template <class T>
constexpr Extent extent_of();

template <class T, std::size_t... I>
constexpr Extent extent_of_children(std::index_sequence<I...> /*children*/) {
  return (Extent{} + ... + extent_of<Child<I, T>>());
}

template <class T>
constexpr Extent extent_of() {
  if constexpr (Leaf<T>) {
    return {1, sizeof(T)};
  } else {
    return extent_of_children<T>(Children<T>{});
  }
}

template <class T, std::size_t I>
constexpr Extent extent_before() {
  if constexpr (Described<T>) {
    return extent_of_children<T>(std::make_index_sequence<I>{});
  } else {
    constexpr Extent element = extent_of<Child<0, T>>();
    return {element.leaves * I, element.bytes * I};
  }
}

template <Extent Before, class Visitor, class T, class... Same>
[[gnu::always_inline]] inline void visit_leaves(Visitor& visitor, T& value, Same&... same);

template <Extent Before, std::size_t I, class Visitor, class... All>
[[gnu::always_inline]] inline void visit_child(Visitor& visitor, All&... all) {
  visit_leaves<Before>(visitor, child<I>(all)...);
}

template <Extent Before, std::size_t... I, class Visitor, class T, class... Same>
[[gnu::always_inline]] inline void visit_children(std::index_sequence<I...> /*children*/,
                                                  [[maybe_unused]] Visitor& visitor,
                                                  [[maybe_unused]] T& value,
                                                  [[maybe_unused]] Same&... same) {
  (visit_child<Before + extent_before<std::remove_cv_t<T>, I>(), I>(visitor, value, same...), ...);
}

/// Calls `visitor(extent before the leaf, leaf...)`, walking all the given values in step.
template <Extent Before, class Visitor, class T, class... Same>
[[gnu::always_inline]] inline void visit_leaves(Visitor& visitor, T& value, Same&... same) {
  if constexpr (Leaf<std::remove_cv_t<T>>) {
    visitor(Before, value, same...);
  } else {
    visit_children<Before>(Children<T>{}, visitor, value, same...);
  }
}

}  // namespace orrery::detail
