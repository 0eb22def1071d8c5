// Untyped operations on a cell, which is one field's value in memory, in a record or in a column.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "orrery/detail/chunk_header.hpp"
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

/// A packed string, list or map starts with its length, as a u32.
inline constexpr std::size_t count_bytes = sizeof(std::uint32_t);

inline void append(Bytes& out, std::span<const std::byte> bytes) {
  out.insert(out.end(), bytes.begin(), bytes.end());
}

inline void append_count(Bytes& out, std::size_t count) {
  const auto narrow = static_cast<std::uint32_t>(count);
  out.resize(out.size() + count_bytes);
  std::memcpy(&out[out.size() - count_bytes], &narrow, count_bytes);
}

/// Takes one well-formed value off the front of `rest`.
PackedView pop_packed(const Shape& shape, std::span<const std::byte>& rest);

inline bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

/// Copies cells that are 1, 2, 4 or 8 bytes wide. A stride of 0 in `from` repeats one cell.
inline void copy_cells(std::size_t width, ColumnView to, ColumnView from, std::size_t rows) {
  visit_width(width, [&]<class Bits>(Tag<Bits>) {
    if (to.stride != sizeof(Bits) || from.stride > sizeof(Bits)) {
      for (std::size_t row = 0; row < rows; ++row) std::memcpy(to[row], from[row], sizeof(Bits));
    } else if (from.stride == 0) {
      std::fill_n(reinterpret_cast<Bits*>(to.first), rows, load<Bits>(from.first));
    } else {
      std::memcpy(to.first, from.first, rows * sizeof(Bits));
    }
  });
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

/// Returns the bytes of the value. For a string, Bytes or Packed, these are the contents and not
/// the object.
inline std::span<const std::byte> content_of(FieldType type, std::size_t bytes, const void* cell) {
  if (type == FieldType::string) {
    return std::as_bytes(std::span(*static_cast<const std::string*>(cell)));
  }
  if (type == FieldType::bytes) return *static_cast<const Bytes*>(cell);
  if (type == FieldType::compound) return static_cast<const Packed*>(cell)->bytes;
  return {static_cast<const std::byte*>(cell), bytes};
}

/// Compares two cells. Floats are compared by their bits.
inline bool same_cell(FieldType type, std::size_t bytes, const void* a, const void* b) {
  if (owns_memory(type)) return same_bytes(content_of(type, bytes, a), content_of(type, bytes, b));
  return visit_width(bytes, [&]<class Bits>(Tag<Bits>) { return load<Bits>(a) == load<Bits>(b); });
}

inline bool same_scalar(const Scalar& a, const Scalar& b) {
  return type_of(a) == type_of(b) &&
         same_cell(type_of(a), bytes_of(type_of(a)), cell_of(a), cell_of(b));
}

/// Returns a scalar as the value of an optional.
inline Scalar in_optional(const Scalar& value) {
  return PackedWriter().presence(true).value(value).finish();
}

inline void assign_cell(FieldType type, std::size_t bytes, void* to, const void* from) {
  if (type == FieldType::string) {
    *static_cast<std::string*>(to) = *static_cast<const std::string*>(from);
  } else if (type == FieldType::bytes) {
    *static_cast<Bytes*>(to) = *static_cast<const Bytes*>(from);
  } else if (type == FieldType::compound) {
    *static_cast<Packed*>(to) = *static_cast<const Packed*>(from);
  } else {
    visit_width(bytes, [&]<class Bits>(Tag<Bits>) { std::memmove(to, from, sizeof(Bits)); });
  }
}

}  // namespace orrery::detail
