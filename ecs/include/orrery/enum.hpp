// Macros that overrule what the library finds out about an enum. Most enums need none. Put one
// after the enum, in its namespace. If names follow the enum's, they are the only ones it has.
//
//   enum class Status { ok = 200, missing = 404 };
//   ORRERY_ENUM(Status, ok, missing);
#pragma once

#include "orrery/detail/enum_names.hpp"

/// Clients may give only the named values.
#define ORRERY_ENUM(E, ...) ORRERY_DETAIL_ENUM(E, closed, __VA_ARGS__)

/// Clients may give any union of the named bits.
#define ORRERY_FLAGS(E, ...) ORRERY_DETAIL_ENUM(E, flags, __VA_ARGS__)

/// Clients may give any number, as for an id.
#define ORRERY_OPEN_ENUM(E, ...) ORRERY_DETAIL_ENUM(E, open, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and its enumerators.
#define ORRERY_DETAIL_ENUM(E, kind, ...)                                                \
  [[maybe_unused]] constexpr auto orrery_enum(::orrery::detail::Tag<E>) {               \
    __VA_OPT__(using enum E;)                                                           \
    return ::orrery::detail::declare_enum<E>(::orrery::Enum::Kind::kind,                \
                                             #__VA_ARGS__ __VA_OPT__(, {__VA_ARGS__})); \
  }                                                                                     \
  static_assert(std::is_enum_v<E>, #E " must be an enum")
// NOLINTEND(bugprone-macro-parentheses)
