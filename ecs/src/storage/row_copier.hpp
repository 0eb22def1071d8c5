#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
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

/// Moves a row's values from one archetype to another, or within one. Adjacent columns of the same
/// width form a group, which is copied in one tight loop.
class RowCopier {
 public:
  /// Adds a column, given its column offsets (see column_at) in the source and the destination.
  void add(std::uint32_t from_offset, std::uint32_t to_offset, std::uint32_t width,
           const Layout& layout) {
    const Layout* const whole = layout.is_whole() ? &layout : nullptr;
    if (!groups_.empty() && whole == nullptr && groups_.back().whole == nullptr) {
      ColumnGroup& last = groups_.back();
      const std::uint32_t bytes = last.count * last.width;
      if (last.width == width && last.from_offset + bytes == from_offset &&
          last.to_offset + bytes == to_offset) {
        ++last.count;
        return;
      }
    }
    groups_.push_back({from_offset, to_offset, width, 1, whole});
  }

  [[gnu::always_inline]] void copy(const Chunk& from, std::size_t from_row, const Chunk& to,
                                   std::size_t to_row) const {
    for (const ColumnGroup& group : groups_) {
      // A record of 4 bytes owns no memory.
      if (group.width == 4) [[likely]] {
        group.copy<std::uint32_t>(from, from_row, to, to_row);
      } else {
        group.copy_any(from, from_row, to, to_row);
      }
    }
  }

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

    [[gnu::noinline]] void copy_any(const Chunk& from, std::size_t from_row, const Chunk& to,
                                    std::size_t to_row) const {
      if (whole != nullptr) {
        return move_column(
            *whole, {column_at(to.data, to.capacity, to_offset) + to_row * width, width},
            {column_at(from.data, from.capacity, from_offset) + from_row * width, width}, 1);
      }
      visit_width(width, [&]<class Bits>(Tag<Bits>) { copy<Bits>(from, from_row, to, to_row); });
    }
  };

  std::vector<ColumnGroup> groups_;
};

}  // namespace orrery::detail
