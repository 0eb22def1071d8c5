#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "storage/chunk.hpp"

namespace orrery::detail {

/// Copies a row's fields from one archetype to another, or within one. Adjacent columns of the same
/// width form a group, which is copied in one tight loop.
class RowCopier {
 public:
  /// Adds a column, given its column offsets (see ChunkHeader) in the source and the destination.
  void add(std::uint32_t from_offset, std::uint32_t to_offset, std::uint32_t width) {
    if (!groups_.empty()) {
      ColumnGroup& last = groups_.back();
      const std::uint32_t bytes = last.count * last.width;
      if (last.width == width && last.from_offset + bytes == from_offset &&
          last.to_offset + bytes == to_offset) {
        ++last.count;
        return;
      }
    }
    groups_.push_back({from_offset, to_offset, width, 1});
  }

  [[gnu::always_inline]] void copy(const Chunk& from, std::size_t from_row, const Chunk& to,
                                   std::size_t to_row) const {
    for (const ColumnGroup& group : groups_) {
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

    template <class Bits>
    [[gnu::always_inline]] void copy(const Chunk& from, std::size_t from_row, const Chunk& to,
                                     std::size_t to_row) const {
      const std::size_t from_step = from.capacity;
      const std::size_t to_step = to.capacity;
      const std::byte* in = from.data + from_step * from_offset + from_row * sizeof(Bits);
      std::byte* out = to.data + to_step * to_offset + to_row * sizeof(Bits);
      std::uint32_t left = count;
      do {
        std::memcpy(out, in, sizeof(Bits));
        in += from_step * sizeof(Bits);
        out += to_step * sizeof(Bits);
      } while (--left != 0);
    }

    [[gnu::noinline]] void copy_any(const Chunk& from, std::size_t from_row, const Chunk& to,
                                    std::size_t to_row) const {
      visit_width(width, [&]<class Bits>(Tag<Bits>) { copy<Bits>(from, from_row, to, to_row); });
    }
  };

  std::vector<ColumnGroup> groups_;
};

}  // namespace orrery::detail
