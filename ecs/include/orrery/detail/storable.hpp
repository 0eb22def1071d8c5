// Finds out whether a struct can be stored, and says which field is at fault and what to use.
//
// The check waits for the first use of a type, since the macros may come in any order. So that its
// error stays the only one, code that would copy or walk a value first asks whether it is Storable.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "orrery/detail/description.hpp"

namespace orrery::detail {

enum class Unstorable : std::uint8_t {
  wide_number,
  text,
  pointer,
  map,
  map_order,
  map_key,
  sequence,
  nested_optional,
  contains_itself,
  undescribed,
};

/// Is always false. A compiler that reports it spells out the field.
template <auto Field>
inline constexpr bool can_store = false;

/// Is not constexpr, since a constant function that fails brings further errors from its callers.
template <auto Field, Unstorable Why>
void reject_field() {
  using enum Unstorable;
  if constexpr (Why == wide_number) {
    static_assert(can_store<Field>,
                  "a stored number has at most 64 bits; use double or std::int64_t");
  } else if constexpr (Why == text) {
    static_assert(can_store<Field>, "this kind of text cannot be stored; use std::string");
  } else if constexpr (Why == pointer) {
    static_assert(can_store<Field>,
                  "a pointer cannot be stored; use Entity to refer to an entity, or std::optional "
                  "for a value that may be absent");
  } else if constexpr (Why == map) {
    static_assert(
        can_store<Field>,
        "this kind of map cannot be stored; use std::map, whose order is always the same");
  } else if constexpr (Why == map_order) {
    static_assert(can_store<Field>,
                  "a map with its own comparator, or whose enum key has its own operator<, cannot "
                  "be stored; use std::map<Key, Value> in the usual order");
  } else if constexpr (Why == map_key) {
    static_assert(
        can_store<Field>,
        "this map's key cannot be stored; use an integer, an enum, Entity or std::string");
  } else if constexpr (Why == sequence) {
    static_assert(
        can_store<Field>,
        "this kind of container cannot be stored; use std::vector, or for a set std::map");
  } else if constexpr (Why == nested_optional) {
    static_assert(can_store<Field>,
                  "an optional of an optional cannot be stored; use one std::optional, or put the "
                  "inner one in a struct");
  } else if constexpr (Why == contains_itself) {
    static_assert(can_store<Field>,
                  "a struct that contains itself cannot be stored; use indices into a std::vector, "
                  "or entities and a relation");
  } else {
    static_assert(can_store<Field>,
                  "this field's type cannot be stored; use a plain struct, and describe it with "
                  "ORRERY_STRUCT before the first use of this one");
  }
}

/// `a | b` has the type of the first flaw.
struct NoFlaw {
  template <class Later>
  Later operator|(Later later) const;
};

template <auto Field, Unstorable Why>
struct Flaw {
  template <class Later>
  Flaw operator|(Later later) const;
};

/// Tells the kinds of standard type apart by their members, which needs none of their headers.
template <class T>
constexpr Unstorable why_unstorable() {
  using Pointee = std::remove_cv_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    return Unstorable::wide_number;
  } else if constexpr (std::is_same_v<Pointee, char> || requires { typename T::traits_type; }) {
    return Unstorable::text;
  } else if constexpr (requires(T map) { map.at(map.begin()->first), map.key_comp(); }) {
    constexpr bool ascends =
        std::is_same_v<typename T::key_compare, std::less<typename T::key_type>> &&
        !HasOwnOrder<typename T::key_type>;
    return ascends ? Unstorable::map : Unstorable::map_order;
  } else if constexpr (requires { typename T::mapped_type; }) {
    return Unstorable::map;
  } else if constexpr (requires { typename T::size_type; }) {
    return Unstorable::sequence;
  } else if constexpr (std::is_pointer_v<T> || requires { typename T::element_type; }) {
    return Unstorable::pointer;
  } else {
    return Unstorable::undescribed;
  }
}

template <class K>
concept MapKey = Leaf<K> && !std::is_floating_point_v<K> && !std::is_same_v<K, Bytes>;

template <class T>
concept IsOptional = IsContainer<T> && Container<T>::kind == Shape::Kind::optional;

/// Returns the first flaw of a T that `Field` holds, at any depth, inside the structs `Owners`.
template <class T, auto Field, class... Owners>
constexpr auto flaw_in();

template <class... Owners, class... M, auto... Pointer>
constexpr auto flaw_among(Members<Member<M, Pointer>...> /*members*/) {
  return decltype((NoFlaw{} | ... | flaw_in<std::remove_cv_t<M>, Pointer, Owners...>())){};
}

template <class T, auto Field, class... Owners>
constexpr auto flaw_in() {
  if constexpr (Leaf<T>) {
    return NoFlaw{};
  } else if constexpr ((std::is_same_v<T, Owners> || ...)) {
    return Flaw<Field, Unstorable::contains_itself>{};
  } else if constexpr (array_size<T> != 0) {
    return flaw_in<ElementOf<T>, Field, Owners...>();
  } else if constexpr (IsContainer<T>) {
    using Element = std::remove_cv_t<typename Container<T>::Element>;
    if constexpr (IsOptional<T> && IsOptional<Element>) {
      return Flaw<Field, Unstorable::nested_optional>{};
    } else if constexpr (requires { requires !MapKey<typename T::key_type>; }) {
      return Flaw<Field, Unstorable::map_key>{};
    } else {
      return flaw_in<Element, Field, Owners...>();
    }
  } else if constexpr (Described<T>) {
    return flaw_among<T, Owners...>(MembersOf<T>{});
  } else {
    return Flaw<Field, why_unstorable<T>()>{};
  }
}

template <class T>
using FlawOf = decltype(flaw_among<T>(MembersOf<T>{}));

template <class T>
concept Storable = Described<T> && std::is_same_v<FlawOf<T>, NoFlaw>;

/// Gives the error for a flaw, and returns whether there is none.
constexpr bool accept(NoFlaw /*flaw*/) { return true; }
template <auto Field, Unstorable Why>
constexpr bool accept(Flaw<Field, Why> /*flaw*/) {
  static_cast<void>(&reject_field<Field, Why>);
  return false;
}

/// Copies a value, unless its type has been rejected, and perhaps cannot be copied.
template <class T>
ORRERY_DETAIL_INLINE T copy_of(const T& value) {
  if constexpr (Storable<T>) {
    return value;
  } else {
    __builtin_unreachable();
  }
}

}  // namespace orrery::detail
