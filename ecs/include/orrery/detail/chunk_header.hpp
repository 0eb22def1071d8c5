#pragma once

#include <cstddef>
#include <cstdint>

#include "orrery/entity.hpp"
#include "orrery/type.hpp"

namespace orrery::detail {

/// One field's values in consecutive rows, however the component is stored.
struct ColumnView {
  std::byte* first = nullptr;
  std::size_t stride = 0;

  [[nodiscard]] std::byte* operator[](std::size_t row) const { return first + row * stride; }
  template <class V>
  [[nodiscard]] V& at(std::size_t row) const {
    return *reinterpret_cast<V*>((*this)[row]);
  }
};

/// Returns the start of a column. A chunk stores `capacity` values of each column in turn, and a
/// column offset is the size of one row's part of the columns between `first` and this one.
[[gnu::always_inline]] inline std::byte* column_at(std::byte* first, std::size_t capacity,
                                                   std::size_t column_offset) {
  return first + capacity * column_offset;
}

/// The part of a chunk that inline code needs to find a column. The first holds the entity handles.
struct ChunkHeader {
  std::byte* data = nullptr;
  std::uint32_t capacity = 0;
  std::uint32_t size = 0;
  /// The offset of each component's first column, by type id; 0 if the chunk lacks the component.
  const std::uint32_t* column_offsets = nullptr;
  std::uint32_t column_offset_count = 0;

  [[nodiscard]] Entity* entities() const { return reinterpret_cast<Entity*>(data); }

  /// Returns the component's first column, or null if the chunk lacks the component.
  [[nodiscard]] std::byte* columns(const Type& type) const {
    if (type.id() >= column_offset_count || column_offsets[type.id()] == 0) return nullptr;
    return column_at(data, capacity, column_offsets[type.id()]);
  }
};

}  // namespace orrery::detail
