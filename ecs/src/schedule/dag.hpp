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
  struct Edge {
    std::size_t from;
    std::size_t to;
    /// What flows along it, or null if it was asked for.
    const Type* type = nullptr;
  };

  explicit Dag(std::size_t nodes);

  /// A node leads to itself.
  [[nodiscard]] bool reaches(std::size_t from, std::size_t to) const {
    return (reachable_[from][to / 64] >> to % 64 & 1) != 0;
  }
  [[nodiscard]] bool ordered(std::size_t a, std::size_t b) const {
    return reaches(a, b) || reaches(b, a);
  }

  /// Returns the cycle that the arrow would close, starting with it, in which case it is not added.
  std::vector<Edge> add(const Edge& edge);

  [[nodiscard]] std::span<const Edge> edges_from(std::size_t node) const { return edges_[node]; }
  /// Each node after those that lead to it, and otherwise the lowest first.
  [[nodiscard]] std::vector<std::size_t> sorted() const;

 private:
  std::vector<std::vector<Edge>> edges_;
  /// For each node, a bit for each that it leads to.
  std::vector<std::vector<std::uint64_t>> reachable_;
};

}  // namespace orrery::detail
