#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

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
  /// Returns the bits of the 32 slots from `first`, which must be a multiple of 32.
  [[nodiscard]] std::uint32_t half_word(std::uint32_t first) const {
    return static_cast<std::uint32_t>(words_.get(first / 64) >> first % 64);
  }
  /// Visits the slots in the set, in order. `visit` may erase the slot that it is given.
  template <class Visit>
  void each(Visit visit) const {
    for (std::size_t i = 0; i < occupied_.size(); ++i) {
      for (std::uint64_t words = occupied_[i]; words != 0; words &= words - 1) {
        const std::size_t word = i * 64 + std::countr_zero(words);
        for (std::uint64_t bits = words_.get(word); bits != 0; bits &= bits - 1) {
          visit(static_cast<std::uint32_t>(word * 64 + std::countr_zero(bits)));
        }
      }
    }
  }

  void insert(std::uint32_t index) {
    if (words_.at(index / 64) == 0 && index / 64 / 64 >= occupied_.size()) [[unlikely]] {
      occupied_.resize(index / 64 / 64 + 1);
    }
    reinsert(index);
  }
  /// Inserts without allocating. Some slot in the same aligned group of 1,024 must have been
  /// inserted before.
  void reinsert(std::uint32_t index) {
    std::uint64_t& word = words_[index / 64];
    if (word == 0) occupied_[index / 64 / 64] |= bit(index / 64);
    word |= bit(index);
  }
  /// Returns whether the slot was in the set.
  bool erase(std::uint32_t index) {
    // A word with a bit set lies in a page that exists, and so may be written.
    auto& word = const_cast<std::uint64_t&>(words_.get(index / 64));
    if ((word & bit(index)) == 0) return false;
    word ^= bit(index);
    if (word == 0) occupied_[index / 64 / 64] &= ~bit(index / 64);
    return true;
  }

 private:
  static constexpr std::size_t page_words = 256;

  static std::uint64_t bit(std::uint32_t index) { return std::uint64_t{1} << index % 64; }

  PagedArray<std::uint64_t, page_words> words_;
  /// A bit for each word that is not zero, so that `each` takes little time for absent slots.
  std::vector<std::uint64_t> occupied_;
};

}  // namespace orrery::detail
