#pragma once

#include <cstddef>
#include <cstdint>

#include "orrery/entity.hpp"
#include "orrery/type.hpp"

namespace orrery::detail {

/// A chunk holds `capacity` values of each field in turn, starting with the entity handles, so a
/// column starts at `capacity` times the bytes that a row has before it.
struct ChunkHeader {
  std::byte* data = nullptr;
  std::uint32_t capacity = 0;
  std::uint32_t size = 0;
  /// By type id, the bytes that a row has before that component; 0 if it has no such component.
  const std::uint32_t* column_offsets = nullptr;
  std::uint32_t column_offset_count = 0;

  [[nodiscard]] Entity* entities() const { return reinterpret_cast<Entity*>(data); }

  /// The component's first column, or null.
  [[nodiscard]] std::byte* columns(const Type& type) const {
    if (type.id() >= column_offset_count || column_offsets[type.id()] == 0) return nullptr;
    return data + std::size_t{capacity} * column_offsets[type.id()];
  }
};

}  // namespace orrery::detail
