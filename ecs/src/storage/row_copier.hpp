#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "storage/chunk.hpp"

namespace orrery::detail {

/// Overwrites consecutive values of a column with others. Records that own memory are moved.
inline void move_column(const Layout& layout, ColumnView to, ColumnView from, std::size_t rows) {
  if (!layout.owns_memory())
    return static_cast<void>(std::memcpy(to.first, from.first, rows * to.stride));
  for (std::size_t row = 0; row < rows; ++row) {
    layout.destroy(to[row]);
    layout.move(to[row], from[row]);
  }
}

/// Rows that leave an archetype one after another. Row i goes from `holes[i]` to the i-th row from
/// `to` on, and its place is then filled by the i-th row back from `last`.
struct MovesInTurn {
  static constexpr std::size_t max_rows = 256;

  /// A row's place, in a chunk whose capacity is `hole_capacity`.
  struct Hole {
    std::byte* chunk_data;
    std::size_t row;
  };

  std::span<const Hole> holes;
  std::size_t hole_capacity;
  RowRange last;
  RowRange to;
};

/// Moves a row's values from one archetype to another, or within one. Adjacent columns of the same
/// width form a group, which is copied in one tight loop.
class RowCopier {
 public:
  /// Adds a column of the source, given its column offsets (see column_at) there and in the
  /// destination. `to_offset` is 0 if the destination lacks it.
  void add(std::uint32_t from_offset, std::uint32_t to_offset, std::uint32_t width,
           const Layout& layout);

  [[gnu::always_inline]] void copy(const Chunk& from, std::size_t from_row, const Chunk& to,
                                   std::size_t to_row) const {
    for (const ColumnGroup& group : shared_) {
      // A record of 4 bytes owns no memory.
      if (group.width == 4) [[likely]] {
        group.copy<std::uint32_t>(from, from_row, to, to_row);
      } else {
        group.copy_any(from, from_row, to, to_row);
      }
    }
  }

  /// Makes all the moves in a few columns, and then in the next few.
  void apply(const MovesInTurn& moves) const;

 private:
  /// Columns of one width that are adjacent in both the source and the destination.
  struct ColumnGroup {
    std::uint32_t from_offset;
    std::uint32_t to_offset;
    std::uint32_t width;
    std::uint32_t count;
    /// Set for the one column of a component that is stored whole.
    const Layout* whole;

    template <class Bits>
    [[gnu::always_inline]] void copy(const Chunk& from, std::size_t from_row, const Chunk& to,
                                     std::size_t to_row) const {
      const std::size_t from_step = from.capacity;
      const std::size_t to_step = to.capacity;
      const std::byte* in = column_at(from.data, from_step, from_offset) + from_row * sizeof(Bits);
      std::byte* out = column_at(to.data, to_step, to_offset) + to_row * sizeof(Bits);
      std::uint32_t left = count;
      do {
        std::memcpy(out, in, sizeof(Bits));
        in += from_step * sizeof(Bits);
        out += to_step * sizeof(Bits);
      } while (--left != 0);
    }
    void copy_any(const Chunk& from, std::size_t from_row, const Chunk& to,
                  std::size_t to_row) const;

    template <bool Shared>
    void apply(const MovesInTurn& moves) const;
    template <bool Shared, class Bits, std::size_t Columns>
    void apply_to_columns(const MovesInTurn& moves, std::size_t first) const;
    void apply_to_records(const MovesInTurn& moves) const;
  };

  std::vector<ColumnGroup> shared_;
  /// The columns that the destination lacks.
  std::vector<ColumnGroup> dropped_;
};

}  // namespace orrery::detail
