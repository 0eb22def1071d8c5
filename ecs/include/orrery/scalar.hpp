#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "orrery/entity.hpp"

namespace orrery {

using Bytes = std::vector<std::byte>;

/// The value of an array, list, map, optional or struct, as bytes that only its Shape gives meaning
/// to. Equal values have equal bytes. packed.hpp reads and makes them.
struct Packed {
  Bytes bytes;

  friend auto operator<=>(const Packed&, const Packed&) = default;
};

/// The type of a field. The values follow the order of Scalar's alternatives, and up to `bytes`
/// equal those in the wire protocol.
enum class FieldType : std::uint8_t {
  boolean = 1,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f32,
  f64,
  entity,
  string,
  bytes,
  compound,
};

/// The value of one field.
using Scalar = std::variant<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                            std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, float,
                            double, Entity, std::string, Bytes, Packed>;

[[nodiscard]] inline FieldType type_of(const Scalar& scalar) {
  return static_cast<FieldType>(scalar.index() + 1);
}

/// Returns the type's zero, false or empty value. Visit it to get from a FieldType to its C++ type.
[[nodiscard]] const Scalar& zero_of(FieldType type);

/// Returns the type's name: "bool", "f32", "entity" and so on.
[[nodiscard]] std::string_view to_string(FieldType type);

namespace detail {

template <class V, class... Alternatives>
constexpr std::size_t position_in(const std::variant<Alternatives...>* /*variant*/) {
  std::size_t position = 0;
  const bool found = ((++position, std::is_same_v<V, Alternatives>) || ...);
  return found ? position : 0;
}

template <class V>
constexpr FieldType field_type_of() {
  constexpr std::size_t position = position_in<V>(static_cast<const Scalar*>(nullptr));
  static_assert(position != 0, "name a field's type as one of orrery::Scalar's alternatives");
  return static_cast<FieldType>(position);
}

}  // namespace detail
}  // namespace orrery
