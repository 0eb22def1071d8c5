// Macros that describe a plain struct to Orrery. Put one after the struct, in the same namespace,
// and list every field. The struct's own initialisers are the defaults.
//
//   struct Health { float current = 100, max = 100; };
//   ORRERY_COMPONENT(Health, current, max);
#pragma once

#include <type_traits>

#include "orrery/detail/description.hpp"

/// A struct that is only a field of others, or an event's reply.
#define ORRERY_STRUCT(T, ...) ORRERY_DETAIL_DESCRIBE(T, plain, __VA_ARGS__)

/// A component in archetype chunks. One with no fields is a tag, and takes no space.
#define ORRERY_COMPONENT(T, ...) ORRERY_DETAIL_DESCRIBE(T, component, __VA_ARGS__)

/// A component outside the archetype, with a stable address.
#define ORRERY_SPARSE_COMPONENT(T, ...) ORRERY_DETAIL_DESCRIBE(T, sparse_component, __VA_ARGS__)

/// A link from a source to a target, which is removed when either is despawned.
#define ORRERY_RELATION(T, ...) ORRERY_DETAIL_DESCRIBE(T, relation, __VA_ARGS__)

/// A relation whose sources are despawned with their target.
#define ORRERY_CASCADING_RELATION(T, ...) ORRERY_DETAIL_DESCRIBE(T, cascading_relation, __VA_ARGS__)

#define ORRERY_RESOURCE(T, ...) ORRERY_DETAIL_DESCRIBE(T, resource, __VA_ARGS__)

/// A message between systems. With `using Reply = SomeStruct;` in it, a reader may answer it.
#define ORRERY_EVENT(T, ...) ORRERY_DETAIL_DESCRIBE(T, event, __VA_ARGS__)

/// An event that clients may emit.
#define ORRERY_INPUT(T, ...) ORRERY_DETAIL_DESCRIBE(T, input, __VA_ARGS__)

/// A struct of components and other bundles. Where a component occurs twice, the later one wins.
#define ORRERY_BUNDLE(T, ...) ORRERY_DETAIL_DESCRIBE(T, bundle, __VA_ARGS__)

/// Overrule the library's choice of how a table component is stored: in one column of structs, or
/// in a column for each field. Put one beside ORRERY_COMPONENT.
#define ORRERY_STORED_WHOLE(T) ORRERY_DETAIL_STORED_WHOLE(T, true)
#define ORRERY_STORED_BY_FIELD(T) ORRERY_DETAIL_STORED_WHOLE(T, false)
#define ORRERY_DETAIL_STORED_WHOLE(T, whole)                                      \
  [[maybe_unused]] constexpr bool orrery_stored_whole(::orrery::detail::Tag<T>) { \
    return (whole);                                                               \
  }                                                                               \
  static_assert(true)

/// Gives a struct's type another name than the struct's own, as two structs of one name need:
/// ORRERY_NAMED(Timer, "NetTimer"). Put it beside the macro that describes the struct.
#define ORRERY_NAMED(T, name)                                                                      \
  [[maybe_unused]] constexpr const char* orrery_named(::orrery::detail::Tag<T>) { return (name); } \
  static_assert(true)

/// Says that a struct is one type with another of the same name and fields, which is given by its
/// full name: ORRERY_SAME_AS(Timer, "ai::Timer"). Put it beside the macro that describes the
/// struct.
#define ORRERY_SAME_AS(T, full_name)                                                \
  [[maybe_unused]] constexpr const char* orrery_same_as(::orrery::detail::Tag<T>) { \
    return (full_name);                                                             \
  }                                                                                 \
  static_assert(true)

namespace orrery::detail {

/// `names` ends with a null.
constexpr bool lists_no_field_twice(const char* const* names) {
  for (; *names != nullptr; ++names) {
    for (const char* const* later = names + 1; *later != nullptr; ++later) {
      if (__builtin_strcmp(*names, *later) == 0) return false;
    }
  }
  return true;
}

}  // namespace orrery::detail

// A field was left out if the struct takes one more initialiser than there are names.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and member names.
#define ORRERY_DETAIL_DESCRIBE(T, role, ...)                                                     \
  [[maybe_unused]] constexpr auto orrery_describe(::orrery::detail::Tag<T>) {                    \
    return ::orrery::detail::Description<::orrery::detail::MembersAfter<void ORRERY_DETAIL_EACH( \
        ORRERY_DETAIL_MEMBER, T, __VA_ARGS__)>>{                                                 \
        #T,                                                                                      \
        __FILE_NAME__,                                                                           \
        ::orrery::detail::Role::role,                                                            \
        {ORRERY_DETAIL_EACH(ORRERY_DETAIL_NAME, T, __VA_ARGS__) nullptr}};                       \
  }                                                                                              \
  static_assert(std::is_aggregate_v<T>, #T " must be a plain struct, with no constructors");     \
  static_assert(                                                                                 \
      ::orrery::detail::lists_no_field_twice(::orrery::detail::description_of<T>.member_names),  \
      "a field of " #T " is listed twice");                                                      \
  static_assert(                                                                                 \
      []<class U>(::orrery::detail::Tag<U>) {                                                    \
        return !requires { U{{} ORRERY_DETAIL_EACH(ORRERY_DETAIL_BRACES, T, __VA_ARGS__)}; };    \
      }(::orrery::detail::Tag<T>{}),                                                             \
      "a field of " #T " is left out; list them all")

#define ORRERY_DETAIL_MEMBER(T, name) , ::orrery::detail::Member<decltype(T::name), &T::name>
#define ORRERY_DETAIL_NAME(T, name) #name,
#define ORRERY_DETAIL_BRACES(T, name) \
  , {}
// NOLINTEND(bugprone-macro-parentheses)

// Applies a macro to each of up to 250 arguments. Beyond the eighth, it takes one for each rescan,
// and the rescans are slow enough to spare most structs.
#define ORRERY_DETAIL_EACH(macro, T, ...) __VA_OPT__(ORRERY_DETAIL_EACH1(macro, T, __VA_ARGS__))
#define ORRERY_DETAIL_EACH1(m, T, x, ...) m(T, x) __VA_OPT__(ORRERY_DETAIL_EACH2(m, T, __VA_ARGS__))
#define ORRERY_DETAIL_EACH2(m, T, x, ...) m(T, x) __VA_OPT__(ORRERY_DETAIL_EACH3(m, T, __VA_ARGS__))
#define ORRERY_DETAIL_EACH3(m, T, x, ...) m(T, x) __VA_OPT__(ORRERY_DETAIL_EACH4(m, T, __VA_ARGS__))
#define ORRERY_DETAIL_EACH4(m, T, x, ...) m(T, x) __VA_OPT__(ORRERY_DETAIL_EACH5(m, T, __VA_ARGS__))
#define ORRERY_DETAIL_EACH5(m, T, x, ...) m(T, x) __VA_OPT__(ORRERY_DETAIL_EACH6(m, T, __VA_ARGS__))
#define ORRERY_DETAIL_EACH6(m, T, x, ...) m(T, x) __VA_OPT__(ORRERY_DETAIL_EACH7(m, T, __VA_ARGS__))
#define ORRERY_DETAIL_EACH7(m, T, x, ...) m(T, x) __VA_OPT__(ORRERY_DETAIL_EACH8(m, T, __VA_ARGS__))
#define ORRERY_DETAIL_EACH8(m, T, x, ...) m(T, x) __VA_OPT__(ORRERY_DETAIL_REST(m, T, __VA_ARGS__))
#define ORRERY_DETAIL_REST(macro, T, ...) \
  ORRERY_DETAIL_SCAN64(                   \
      ORRERY_DETAIL_SCAN64(ORRERY_DETAIL_SCAN64(ORRERY_DETAIL_STEP(macro, T, __VA_ARGS__))))
#define ORRERY_DETAIL_STEP(macro, T, first, ...) \
  macro(T, first) __VA_OPT__(ORRERY_DETAIL_AGAIN ORRERY_DETAIL_PARENS(macro, T, __VA_ARGS__))
#define ORRERY_DETAIL_AGAIN() ORRERY_DETAIL_STEP
#define ORRERY_DETAIL_PARENS ()
#define ORRERY_DETAIL_SCAN64(...) \
  ORRERY_DETAIL_SCAN16(           \
      ORRERY_DETAIL_SCAN16(ORRERY_DETAIL_SCAN16(ORRERY_DETAIL_SCAN16(__VA_ARGS__))))
#define ORRERY_DETAIL_SCAN16(...) \
  ORRERY_DETAIL_SCAN4(ORRERY_DETAIL_SCAN4(ORRERY_DETAIL_SCAN4(ORRERY_DETAIL_SCAN4(__VA_ARGS__))))
#define ORRERY_DETAIL_SCAN4(...) \
  ORRERY_DETAIL_SCAN(ORRERY_DETAIL_SCAN(ORRERY_DETAIL_SCAN(ORRERY_DETAIL_SCAN(__VA_ARGS__))))
#define ORRERY_DETAIL_SCAN(...) __VA_ARGS__
