#pragma once

#include <cstddef>
#include <cstdint>

#include "orrery/entity.hpp"
#include "orrery/type.hpp"

namespace orrery::detail {

/// The part of a chunk that inline code needs to find a column. A chunk stores `capacity` values of
/// each field in turn, starting with the entity handles. A column offset is the total size of one
/// row's earlier fields, so a column starts at `data + capacity * offset`.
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
    return data + std::size_t{capacity} * column_offsets[type.id()];
  }
};

}  // namespace orrery::detail
