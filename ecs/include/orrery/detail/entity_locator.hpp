// Finds an entity's row, inline. A slot takes 8 bytes, so that as many as can be stay in the cache:
// it holds a row's number among all the world's, and a small table says which chunk has each page
// of those numbers.
#pragma once

#include <cstdint>

#include "orrery/entity.hpp"

namespace orrery::detail {

class Storage;
struct ChunkHeader;

struct EntityLocation {
  /// Null if the entity is not alive.
  const ChunkHeader* chunk = nullptr;
  std::uint32_t row = 0;
};

struct EntitySlot {
  std::uint32_t generation;
  /// Those in the first page are of no row.
  std::uint32_t global_row;
};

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
  /// Where each page's first row is.
  const EntityLocation* pages = nullptr;
  const Storage* storage = nullptr;
};

[[nodiscard]] const EntityLocator& locator_of(const Storage& storage) noexcept;

}  // namespace orrery::detail
