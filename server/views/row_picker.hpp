#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "views/matches.hpp"

namespace orrery::server {

/// Copies the cells of a chunk's matches out of its columns, leaving no gaps.
class RowPicker {
 public:
  /// The matches must outlive the picker.
  explicit RowPicker(const Matches::InChunk& matches);

  /// `width` is the size of a cell: 1, 2, 4 or 8 bytes.
  void pick(host::ColumnView from, std::size_t width, std::byte* to);
  /// The row in the chunk of the match with this number.
  [[nodiscard]] std::uint32_t row(std::uint32_t match) const {
    return rows_.empty() ? match : rows_[match];
  }

 private:
  /// Copies the matches from `first` on, one at a time.
  template <class Bits>
  void pick_singly(host::ColumnView from, std::size_t first, std::byte* to) const;

  const Matches::InChunk& matches_;
  /// Empty if the matches are the chunk's first rows.
  std::vector<std::uint32_t> rows_;
  /// Cells are put together here, in the cache.
  std::vector<std::byte> staged_;
};

}  // namespace orrery::server
