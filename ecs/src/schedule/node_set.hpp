#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace orrery::detail {

/// A set of numbered nodes, as bits. It keeps only the words from its lowest node to its highest,
/// so a set of neighbouring nodes is small in a graph of any size.
class NodeSet {
 public:
  [[nodiscard]] bool contains(std::size_t node) const {
    const std::size_t word = node / 64;
    return word >= first_word_ && word < end_word() &&
           (words_[word - first_word_] >> node % 64 & 1) != 0;
  }
  /// Returns the highest node below `end`.
  [[nodiscard]] std::optional<std::size_t> last_below(std::size_t end) const {
    for (std::size_t word = std::min(end / 64 + 1, end_word()); word-- > first_word_;) {
      std::uint64_t bits = words_[word - first_word_];
      if (word == end / 64) bits &= (std::uint64_t{1} << end % 64) - 1;
      if (bits != 0) return 64 * word + 63 - static_cast<std::size_t>(std::countl_zero(bits));
    }
    return std::nullopt;
  }

  void insert(std::size_t node) {
    cover(node / 64, node / 64 + 1);
    words_[node / 64 - first_word_] |= std::uint64_t{1} << node % 64;
  }
  NodeSet& operator|=(const NodeSet& other) {
    if (other.words_.empty()) return *this;
    cover(other.first_word_, other.end_word());
    std::uint64_t* word = &words_[other.first_word_ - first_word_];
    for (const std::uint64_t bits : other.words_) *word++ |= bits;
    return *this;
  }
  NodeSet& operator-=(const NodeSet& other) {
    const std::size_t end = std::min(end_word(), other.end_word());
    for (std::size_t word = std::max(first_word_, other.first_word_); word < end; ++word) {
      words_[word - first_word_] &= ~other.words_[word - other.first_word_];
    }
    while (!words_.empty() && words_.back() == 0) words_.pop_back();
    const auto first = std::ranges::find_if(words_, [](std::uint64_t bits) { return bits != 0; });
    first_word_ += static_cast<std::size_t>(first - words_.begin());
    words_.erase(words_.begin(), first);
    return *this;
  }

 private:
  [[nodiscard]] std::size_t end_word() const { return first_word_ + words_.size(); }

  void cover(std::size_t first, std::size_t end) {
    if (words_.empty()) first_word_ = first;
    if (first < first_word_) {
      words_.insert(words_.begin(), first_word_ - first, 0);
      first_word_ = first;
    }
    if (end > end_word()) words_.resize(end - first_word_);
  }

  std::size_t first_word_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace orrery::detail
