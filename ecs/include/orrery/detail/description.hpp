// Compile-time reflection of the structs that the macros in reflect.hpp describe. A struct is a
// tree: nested structs, fixed arrays and containers are the branches, and scalars the leaves.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "orrery/detail/inlining.hpp"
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

/// One member of a described struct: its type, and the pointer to it.
template <class M, auto Pointer>
struct Member;

template <class... Member>
struct Members {
  static constexpr std::size_t count = sizeof...(Member);
};

/// The form of Members that a macro can write, with a comma before each member.
template <class Ignored, class... Member>
using MembersAfter = Members<Member...>;

/// Everything that a macro records about a struct.
template <class MemberList>
struct Description {
  using Members = MemberList;

  const char* name;
  /// The name of the file that has the macro, without its folders.
  const char* file;
  Role role;
  /// The name of each member, and then a null.
  const char* member_names[Members::count + 1];
};

template <class T>
concept Described = requires { orrery_describe(Tag<T>{}); };

template <Described T>
inline constexpr auto description_of = orrery_describe(Tag<T>{});

template <class T>
using MembersOf = typename decltype(orrery_describe(Tag<T>{}))::Members;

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

/// An enum whose own operator may put a map's keys in another order than that of their numbers.
template <class K>
concept HasOwnOrder =
    std::is_enum_v<K> &&
    (requires(K key) { operator<(key, key); } || requires(K key) { operator<=>(key, key); });

/// Gives the kind and the element of a container that a field can be.
template <class T>
struct Container {};
template <class E>
struct Container<std::vector<E>> {
  static constexpr Shape::Kind kind = Shape::Kind::list;
  using Element = E;
};
template <class K, class E, class Less>
  requires(!HasOwnOrder<K> &&
           (std::is_same_v<Less, std::less<K>> || std::is_same_v<Less, std::less<>>))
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

/// The type of an array's elements.
template <class T>
using ElementOf = std::remove_cvref_t<decltype(std::declval<T&>()[0])>;

/// Returns the Members of a struct, the indices of an array, or nothing for a leaf.
template <class T>
constexpr auto parts_of() {
  if constexpr (array_size<T> != 0) {
    return std::make_index_sequence<array_size<T>>{};
  } else if constexpr (!Leaf<T>) {
    return MembersOf<T>{};
  }
}

/// `visit` calls `visitor(leaf...)` for each leaf in order, walking all the given values in step.
/// The visitor counts the leaves itself, so that a type is compiled once wherever it is nested.
template <class T, class Parts = decltype(parts_of<T>())>
struct Leaves {
  template <class Visitor, class... Same>
  ORRERY_DETAIL_INLINE static void visit(Visitor& visitor, Same&... values) {
    visitor(values...);
  }
};

template <class T, class... M, auto... Pointer>
struct Leaves<T, Members<Member<M, Pointer>...>> {
  template <class Visitor, class Value>
  ORRERY_DETAIL_INLINE static void visit([[maybe_unused]] Visitor& visitor,
                                         [[maybe_unused]] Value& value) {
    (Leaves<std::remove_cv_t<M>>::visit(visitor, value.*Pointer), ...);
  }
  template <class Visitor, class Value>
  ORRERY_DETAIL_INLINE static void visit([[maybe_unused]] Visitor& visitor,
                                         [[maybe_unused]] Value& value,
                                         [[maybe_unused]] Value& other) {
    (Leaves<std::remove_cv_t<M>>::visit(visitor, value.*Pointer, other.*Pointer), ...);
  }
};

template <class T, std::size_t... I>
struct Leaves<T, std::index_sequence<I...>> {
  template <class Visitor, class Value>
  ORRERY_DETAIL_INLINE static void visit(Visitor& visitor, Value& value) {
    (Leaves<ElementOf<T>>::visit(visitor, value[I]), ...);
  }
  template <class Visitor, class Value>
  ORRERY_DETAIL_INLINE static void visit(Visitor& visitor, Value& value, Value& other) {
    (Leaves<ElementOf<T>>::visit(visitor, value[I], other[I]), ...);
  }
};

}  // namespace orrery::detail
