// Untyped operations on a cell, which is one field's value in memory, in a record or in a column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "orrery/detail/description.hpp"

namespace orrery::detail {

/// Calls `visitor(Tag<V>)` with the alternative of Scalar that `type` names.
template <class Visitor>
decltype(auto) visit_type(FieldType type, Visitor&& visitor) {
  return std::visit([&]<class V>(const V&) { return visitor(Tag<V>{}); }, zero_of(type));
}

/// Calls `visitor(Tag<Bits>)` with the unsigned integer of that size, which is 1, 2, 4 or 8.
template <class Visitor>
decltype(auto) visit_width(std::size_t bytes, Visitor&& visitor) {
  if (bytes == 4) return visitor(Tag<std::uint32_t>{});
  if (bytes == 8) return visitor(Tag<std::uint64_t>{});
  if (bytes == 1) return visitor(Tag<std::uint8_t>{});
  return visitor(Tag<std::uint16_t>{});
}

template <class V>
V load(const void* cell) {
  V value;
  std::memcpy(static_cast<void*>(&value), cell, sizeof(V));
  return value;
}

inline bool owns_memory(FieldType type) { return type >= FieldType::string; }

inline std::size_t bytes_of(FieldType type) {
  return visit_type(type, []<class V>(Tag<V>) { return sizeof(V); });
}

inline const void* cell_of(const Scalar& scalar) {
  return std::visit([](const auto& value) -> const void* { return &value; }, scalar);
}

inline Scalar read_cell(FieldType type, const void* cell) {
  return visit_type(type, [&]<class V>(Tag<V>) {
    return Scalar(std::in_place_type<V>, *static_cast<const V*>(cell));
  });
}

/// Returns the bytes of the value. For a string or Bytes, these are the contents and not the
/// object.
inline std::span<const std::byte> content_of(FieldType type, std::size_t bytes, const void* cell) {
  if (type == FieldType::string) {
    return std::as_bytes(std::span(*static_cast<const std::string*>(cell)));
  }
  if (type == FieldType::bytes) return *static_cast<const Bytes*>(cell);
  return {static_cast<const std::byte*>(cell), bytes};
}

/// Compares two cells. Floats are compared by their bits.
inline bool same_cell(FieldType type, std::size_t bytes, const void* a, const void* b) {
  if (type == FieldType::string) {
    return *static_cast<const std::string*>(a) == *static_cast<const std::string*>(b);
  }
  if (type == FieldType::bytes)
    return *static_cast<const Bytes*>(a) == *static_cast<const Bytes*>(b);
  return visit_width(bytes, [&]<class Bits>(Tag<Bits>) { return load<Bits>(a) == load<Bits>(b); });
}

inline void assign_cell(FieldType type, std::size_t bytes, void* to, const void* from) {
  if (type == FieldType::string) {
    *static_cast<std::string*>(to) = *static_cast<const std::string*>(from);
  } else if (type == FieldType::bytes) {
    *static_cast<Bytes*>(to) = *static_cast<const Bytes*>(from);
  } else {
    visit_width(bytes, [&]<class Bits>(Tag<Bits>) { std::memmove(to, from, sizeof(Bits)); });
  }
}

}  // namespace orrery::detail
