#pragma once

#include <cstddef>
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

/// How one page of global row numbers lies in its chunk.
struct PageInChunk {
  std::uint32_t capacity = 0;
  /// Added to a global row number, modulo 2^32, this gives the row in the chunk.
  std::uint32_t row_bias = 0;
};

/// One table component's first column for each page, or null where the page's chunk lacks it.
struct ColumnPageTable {
  std::byte* const* columns = nullptr;
  /// The table covers the global row numbers below this.
  std::uint64_t rows = 0;
};

/// Where one table component of one row is stored.
struct ComponentLocation {
  /// The component's first column, or null.
  std::byte* columns = nullptr;
  std::uint32_t capacity = 0;
  std::uint32_t row = 0;
};

/// Finds an entity's row from inline code. The entity's slot gives a global row number, and a small
/// page table says which chunk holds each page of those numbers.
struct EntityLocator {
  static constexpr std::uint32_t rows_per_page = 1024;

  /// Returns a number in the first page unless the entity is alive.
  [[nodiscard]] std::uint32_t global_row_of(Entity entity) const {
    // What is read before the first branch can be hoisted out of the caller's loop.
    const EntitySlot* const all = slots;
    if (entity.index() >= slot_count) [[unlikely]] {
      return 0;
    }
    const EntitySlot& slot = all[entity.index()];
    if (slot.generation != entity.generation()) [[unlikely]] {
      return 0;
    }
    return slot.global_row;
  }

  [[nodiscard]] EntityLocation locate(Entity entity) const {
    const std::uint32_t global_row = global_row_of(entity);
    const std::uint32_t page = global_row / rows_per_page;
    return {chunks[page], global_row + pages[page].row_bias};
  }

  /// Each type has a page table of its own, which saves a look-up the steps through the chunk. The
  /// fewer instructions wait for the slot, the more look-ups the CPU can have under way at once.
  [[nodiscard]] ComponentLocation locate(Entity entity, std::uint32_t type_id) const {
    const ColumnPageTable table = column_tables[type_id];
    const PageInChunk* const in_chunk = pages;
    const std::uint32_t global_row = global_row_of(entity);
    if (global_row >= table.rows) [[unlikely]] {
      return {};
    }
    const std::uint32_t page = global_row / rows_per_page;
    return {table.columns[page], in_chunk[page].capacity, global_row + in_chunk[page].row_bias};
  }

  EntitySlot* slots = nullptr;
  std::uint32_t slot_count = 0;
  /// These two are indexed by page.
  const ChunkHeader* const* chunks = nullptr;
  const PageInChunk* pages = nullptr;
  /// Indexed by type id.
  const ColumnPageTable* column_tables = nullptr;
  const Storage* storage = nullptr;
};

[[nodiscard]] const EntityLocator& locator_of(const Storage& storage) noexcept;

}  // namespace orrery::detail
