#pragma once

#include <cstdint>

#include "orrery/entity.hpp"

namespace orrery::detail {

class Storage;
struct ChunkHeader;

/// The chunk and row that hold an entity.
struct EntityLocation {
  /// Null if the entity is not alive.
  const ChunkHeader* chunk = nullptr;
  std::uint32_t row = 0;
};

/// One entry of the entity index. It takes only 8 bytes, so that many entries fit in the cache.
struct EntitySlot {
  std::uint32_t generation;
  /// The row's number among all rows of the world. Numbers in the first page mark a slot that has
  /// no row.
  std::uint32_t global_row;
};

/// Finds an entity's row from inline code. The entity's slot gives a global row number, and a small
/// page table says which chunk holds each page of those numbers.
struct EntityLocator {
  static constexpr std::uint32_t rows_per_page = 1024;

  [[nodiscard]] EntityLocation at(std::uint32_t global_row) const {
    const EntityLocation& page = pages[global_row / rows_per_page];
    return {page.chunk, page.row + global_row % rows_per_page};
  }

  [[nodiscard]] EntityLocation locate(Entity entity) const {
    if (entity.index() >= slot_count) [[unlikely]] {
      return {};
    }
    const EntitySlot slot = slots[entity.index()];
    if (slot.generation != entity.generation()) [[unlikely]] {
      return {};
    }
    return at(slot.global_row);
  }

  EntitySlot* slots = nullptr;
  std::uint32_t slot_count = 0;
  /// The page table, which holds the location of each page's first row.
  const EntityLocation* pages = nullptr;
  const Storage* storage = nullptr;
};

[[nodiscard]] const EntityLocator& locator_of(const Storage& storage) noexcept;

}  // namespace orrery::detail
