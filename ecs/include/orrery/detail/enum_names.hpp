// Finds the names of an enum. The compiler spells out a function's template arguments in
// __PRETTY_FUNCTION__, and gives each that is an enumerator by name. One function takes hundreds of
// values and the library reads its text at run time, so an enum adds little to a build.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "orrery/detail/description.hpp"
#include "orrery/shape.hpp"

namespace orrery::detail {

/// The values that are tried for every enum of over a byte: a window with no gaps, and single
/// values beyond it. The window grows by blocks for as long as its last value has a name.
inline constexpr std::int64_t enum_window_begin = -16;
inline constexpr std::int64_t enum_block = 320;
inline constexpr std::int64_t enum_max_blocks = 16;

template <std::int64_t... Bit>
constexpr auto enum_outliers_with(std::integer_sequence<std::int64_t, Bit...> /*bits*/) {
  return std::integer_sequence<
      std::int64_t, static_cast<std::int64_t>(std::uint64_t{512} << Bit)..., INT16_MAX, UINT16_MAX,
      INT32_MAX, UINT32_MAX, INT64_MAX, INT16_MIN, INT32_MIN, -1000, -100, 400, 401, 500, 501, 600,
      700, 768, 800, 900, 999, 1000, 1001, 2000, 2001, 3000, 4000, 5000, 9999, 10'000, 10'001,
      20'000, 100'000, 1'000'000>{};
}
using EnumOutliers = decltype(enum_outliers_with(std::make_integer_sequence<std::int64_t, 55>{}));

/// What a game's code says about an enum.
struct EnumDescriptor {
  FieldType type{};
  /// The text of a function that has the enum as its only template argument.
  const char* signature = nullptr;
  bool has_or_operator = false;
  /// The kind that a macro gave, or else zero.
  Enum::Kind kind{};
  /// The names that a macro listed, joined by commas, and their values.
  const char* listed_names = "";
  const void* listed_values = nullptr;
  /// The texts for the values that were tried. An enum of one byte has one block, from 0 to 255.
  const char* outliers = nullptr;
  const char* blocks[enum_max_blocks]{};
};

/// The result has no members if the enum is to be a plain integer.
[[nodiscard]] Enum describe_enum(const EnumDescriptor& descriptor);

template <class E, std::size_t N>
struct EnumDeclaration {
  static constexpr bool lists_names = N != 0;
  Enum::Kind kind;
  const char* names;
  E values[N + 1]{};
};

template <class E>
constexpr EnumDeclaration<E, 0> declare_enum(Enum::Kind kind, const char* names) {
  return {kind, names};
}
template <class E, std::size_t N>
constexpr EnumDeclaration<E, N> declare_enum(Enum::Kind kind, const char* names,
                                             const E (&values)[N]) {
  EnumDeclaration<E, N> declaration{kind, names};
  for (std::size_t i = 0; i < N; ++i) declaration.values[i] = values[i];
  return declaration;
}

template <class E>
constexpr const char* enum_signature() {
  return __PRETTY_FUNCTION__;
}

template <class E, E... Values>
constexpr const char* enum_spelling() {
  return __PRETTY_FUNCTION__;
}

// Clang objects to a value outside the range of an enum that has no fixed type. From version 20 on
// it cannot be told not to, so such an enum's names must be listed.
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif
template <class E, std::int64_t First, std::int64_t... Offset>
constexpr const char* spell_values(std::integer_sequence<std::int64_t, Offset...> /*offsets*/) {
  return enum_spelling<E, static_cast<E>(First + Offset)...>();
}
#ifdef __clang__
#pragma clang diagnostic pop
#endif

template <class E>
concept TakesAnyValue =
#if defined(__clang__) && __clang_major__ >= 20
    requires { E{std::underlying_type_t<E>{}}; };
#else
    true;
#endif

/// Whether the last value in the text of `enum_spelling` is given by name, and not as a number.
constexpr bool ends_with_name(const char* text) {
  const char* last = text + __builtin_strlen(text) - 3;
  while (*last >= '0' && *last <= '9') --last;
  return *last != ')' && *last != ' ' && *last != '-';
}

template <class E, std::int64_t Block = 0>
[[gnu::always_inline]] inline void spell_window(EnumDescriptor& descriptor) {
  constexpr const char* text = spell_values<E, enum_window_begin + Block * enum_block>(
      std::make_integer_sequence<std::int64_t, enum_block>{});
  descriptor.blocks[Block] = text;
  if constexpr (Block + 1 < enum_max_blocks && ends_with_name(text)) {
    spell_window<E, Block + 1>(descriptor);
  }
}

template <class E>
concept ListsNames = decltype(orrery_enum(Tag<E>{}))::lists_names;

template <class E>
concept HasOrOperator = requires(E e) { requires std::is_same_v<decltype(operator|(e, e)), E>; };

/// Compilers instantiate this at the end of a file, so a macro or an operator may follow the struct
/// that holds the enum.
template <class E>
Enum enumeration_of() {
  // Looking for a member makes Clang instantiate an enum that a class template declares.
  static_cast<void>(requires { E::orrery_no_such_name; });
  constexpr const char* signature = enum_signature<E>();
  constexpr FieldType type = field_type_of<ScalarOf<E>>();
  EnumDescriptor descriptor{type, signature, HasOrOperator<E>};
  if constexpr (requires { orrery_enum(Tag<E>{}); }) {
    static constexpr auto declaration = orrery_enum(Tag<E>{});
    descriptor.kind = declaration.kind;
    descriptor.listed_names = declaration.names;
    descriptor.listed_values = declaration.values;
  }
  if constexpr (ListsNames<E> || !TakesAnyValue<E>) {
    // No value is tried.
  } else if constexpr (sizeof(E) == 1) {
    constexpr const char* all = spell_values<E, 0>(std::make_integer_sequence<std::int64_t, 256>{});
    descriptor.blocks[0] = all;
  } else {
    constexpr const char* outliers = spell_values<E, 0>(EnumOutliers{});
    descriptor.outliers = outliers;
    spell_window<E>(descriptor);
  }
  return describe_enum(descriptor);
}

/// An enum of bool is stored as a bool, which has no names.
template <class E>
concept NamedEnum = std::is_enum_v<E> && !std::is_same_v<std::underlying_type_t<E>, bool>;

}  // namespace orrery::detail
