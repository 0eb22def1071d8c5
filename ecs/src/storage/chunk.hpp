#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "orrery/detail/component_access.hpp"
#include "schema/layout.hpp"
#include "storage/change_clock.hpp"

namespace orrery::detail {

class Archetype;

/// Something that a reader follows, and for which rows are therefore stamped.
struct TrackedChange {
  enum class Kind : std::uint8_t { changes, additions };

  const Type* type;
  Kind kind;

  friend bool operator==(const TrackedChange&, const TrackedChange&) = default;
};

struct ChangeTicks {
  std::vector<std::uint32_t> rows;
  /// No row's is later. The jobs that share a chunk may all set it, to the same value.
  std::uint32_t newest = ChangeClock::oldest_tick;

  void mark(std::uint32_t row, std::uint32_t count, std::uint32_t now) {
    std::fill_n(rows.begin() + row, count, now);
    std::atomic_ref(newest).store(now, std::memory_order_relaxed);
  }
};

struct Chunk : ChunkHeader {
  Archetype* archetype = nullptr;
  /// The location of each page's first row.
  std::vector<std::uint32_t> pages;
  /// One for each of the archetype's tracks. A loop may hold on to one while another is added.
  std::vector<std::unique_ptr<ChangeTicks>> change_ticks;
  /// How many of the archetype's rows come before it.
  std::size_t rows_before = 0;

  [[nodiscard]] std::uint32_t global_row_of(std::uint32_t row) const {
    return pages[row / EntityLocator::rows_per_page] + row % EntityLocator::rows_per_page;
  }
  [[nodiscard]] std::byte* cell(const Type& type, const FieldLayout& field, std::size_t row) const {
    return data + std::size_t{capacity} * (column_offsets[type.id()] + field.column_offset) +
           row * field.bytes;
  }
  /// Null if nobody follows it.
  [[nodiscard]] ChangeTicks* change_ticks_of(TrackedChange change) const;
};

/// Rows next to each other.
struct RowRange {
  Chunk* chunk = nullptr;
  std::uint32_t row = 0;
  std::uint32_t count = 1;
};

}  // namespace orrery::detail
