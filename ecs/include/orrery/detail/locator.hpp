// Finds an entity's row, inline. A slot takes 8 bytes, so that as many as can be stay in the cache:
// it holds a row's number among all the world's, and a small table says which chunk has each page
// of those numbers.
#pragma once

#include <cstdint>

#include "orrery/entity.hpp"

namespace orrery::detail {

class Storage;
struct Block;

struct Place {
  /// Null if the entity is not alive.
  const Block* block = nullptr;
  std::uint32_t row = 0;
};

struct Slot {
  std::uint32_t generation;
  /// Those in the first page are of no row.
  std::uint32_t location;
};

struct Locator {
  static constexpr std::uint32_t rows_a_page = 1024;

  [[nodiscard]] Place at(std::uint32_t location) const {
    const Place& page = pages[location / rows_a_page];
    return {page.block, page.row + location % rows_a_page};
  }

  [[nodiscard]] Place locate(Entity entity) const {
    if (entity.index() >= slot_count) [[unlikely]] {
      return {};
    }
    const Slot slot = slots[entity.index()];
    if (slot.generation != entity.generation()) [[unlikely]] {
      return {};
    }
    return at(slot.location);
  }

  Slot* slots = nullptr;
  std::uint32_t slot_count = 0;
  /// Where each page's first row is.
  const Place* pages = nullptr;
  const Storage* storage = nullptr;
};

[[nodiscard]] const Locator& locator_of(const Storage& storage) noexcept;

}  // namespace orrery::detail
