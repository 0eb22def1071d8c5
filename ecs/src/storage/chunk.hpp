#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "orrery/detail/component_access.hpp"
#include "orrery/detail/iter_context.hpp"
#include "schema/layout.hpp"
#include "storage/change_ticks.hpp"

namespace orrery::detail {

class Archetype;

/// A block of an archetype's rows, stored in columns.
struct Chunk : ChunkHeader {
  Archetype* archetype = nullptr;
  /// The global row number of the first row of each of the chunk's pages.
  std::vector<std::uint32_t> pages;
  /// One entry for each of the archetype's tracked changes. The entries are on the heap because a
  /// loop may refer to one while another is added.
  std::vector<std::unique_ptr<ChangeTicks>> change_ticks;
  /// The number of the archetype's rows in earlier chunks.
  std::size_t rows_before = 0;
  /// Tells the chunk from all others in a checksum, alike after a restore. Reading an entity's id
  /// instead would miss the cache in each job.
  std::uint64_t key = 0;
  /// The rows whose components that own memory are constructed. Removed rows are among them until
  /// Archetype::trim, so a move between rows is always an assignment.
  std::uint32_t constructed = 0;

  [[nodiscard]] std::uint32_t global_row_of(std::uint32_t row) const {
    return pages[row / EntityLocator::rows_per_page] + row % EntityLocator::rows_per_page;
  }
  /// Returns one of a component's columns, from a row on.
  [[nodiscard]] ColumnView column(const Type& type, ByteRange which, std::size_t row) const {
    return {column_at(data, capacity, column_offsets[type.id()] + which.offset) + row * which.bytes,
            which.bytes};
  }
  [[nodiscard]] ColumnView cells(const Type& type, const FieldLayout& field,
                                 std::size_t row) const {
    return {column(type, {field.column_offset, field.stride}, row).first + field.offset_in_column,
            field.stride};
  }
  [[nodiscard]] std::byte* cell(const Type& type, const FieldLayout& field, std::size_t row) const {
    return cells(type, field, row).first;
  }
  /// Returns a component that is stored whole.
  [[nodiscard]] std::byte* record(const Type& type, std::size_t row) const {
    return column(type, type.layout().columns()[0], row).first;
  }
  /// Returns null if the change is not tracked.
  [[nodiscard]] ChangeTicks* change_ticks_of(TrackedChange change) const;
};

/// Consecutive rows of one chunk.
struct RowRange {
  Chunk* chunk = nullptr;
  std::uint32_t row = 0;
  std::uint32_t count = 1;
};

inline RowRange rows_of(const IterContext& iter) {
  return {static_cast<Chunk*>(const_cast<ChunkHeader*>(iter.chunk)), iter.begin,
          iter.end - iter.begin};
}

}  // namespace orrery::detail
