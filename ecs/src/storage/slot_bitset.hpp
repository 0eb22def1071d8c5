#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "storage/paged_array.hpp"

namespace orrery::detail {

/// A bit for each entity slot. Filters test every row, and a bit set is small enough to stay in the
/// cache.
class SlotBitset {
 public:
  [[nodiscard]] bool contains(std::uint32_t index) const {
    return (words_.get(index / 64) >> index % 64 & 1) != 0;
  }
  /// Returns N words from word `first`, which must be a multiple of N. Each word has the bits of 64
  /// slots.
  template <std::size_t N>
  [[nodiscard]] std::span<const std::uint64_t, N> words(std::size_t first) const {
    static_assert(page_words % N == 0);
    return std::span<const std::uint64_t, N>(&words_.get(first), N);
  }
  void insert(std::uint32_t index) { words_.at(index / 64) |= std::uint64_t{1} << index % 64; }
  /// Inserts without allocating. The slot's page must exist, as it does if any slot in the same
  /// aligned group of 1,024 was ever inserted.
  void reinsert(std::uint32_t index) { words_[index / 64] |= std::uint64_t{1} << index % 64; }
  /// The slot must be in the set.
  void erase(std::uint32_t index) { words_[index / 64] &= ~(std::uint64_t{1} << index % 64); }

 private:
  static constexpr std::size_t page_words = 256;

  PagedArray<std::uint64_t, page_words> words_;
};

}  // namespace orrery::detail
