#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "orrery/type.hpp"

namespace orrery::detail {

/// A graph with no cycles, which knows at all times which nodes lead to which.
class Dag {
 public:
  struct Arrow {
    std::size_t from;
    std::size_t to;
    /// What flows along it, or null if it was asked for.
    const Type* type = nullptr;
  };

  explicit Dag(std::size_t nodes);

  /// A node leads to itself.
  [[nodiscard]] bool leads(std::size_t from, std::size_t to) const {
    return (reach_[from][to / 64] >> to % 64 & 1) != 0;
  }
  [[nodiscard]] bool ordered(std::size_t a, std::size_t b) const {
    return leads(a, b) || leads(b, a);
  }

  /// Returns the cycle that the arrow would close, starting with it, in which case it is not added.
  std::vector<Arrow> add(const Arrow& arrow);

  [[nodiscard]] std::span<const Arrow> arrows_from(std::size_t node) const { return arrows_[node]; }
  /// Each node after those that lead to it, and otherwise the lowest first.
  [[nodiscard]] std::vector<std::size_t> sorted() const;

 private:
  std::vector<std::vector<Arrow>> arrows_;
  /// For each node, a bit for each that it leads to.
  std::vector<std::vector<std::uint64_t>> reach_;
};

}  // namespace orrery::detail
