#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "orrery/type.hpp"
#include "schedule/node_set.hpp"

namespace orrery::detail {

/// A directed acyclic graph that maintains its transitive closure, so reachability is one bit test.
class Dag {
 public:
  /// Says that the node `from` comes before the node `to`.
  struct Edge {
    std::size_t from;
    std::size_t to;
    /// The type whose data flow causes the edge, or null for an explicit order.
    const Type* type = nullptr;
  };

  explicit Dag(std::size_t nodes);

  /// Whether there is a path between the nodes. Every node reaches itself.
  [[nodiscard]] bool reaches(std::size_t from, std::size_t to) const {
    return descendants_[from].contains(to);
  }
  [[nodiscard]] bool ordered(std::size_t a, std::size_t b) const {
    return reaches(a, b) || reaches(b, a);
  }
  /// Removes the nodes that are ordered with `node` from the set.
  void remove_ordered(std::size_t node, NodeSet& from) const {
    from -= ancestors_[node];
    from -= descendants_[node];
  }

  /// Adds the edge, unless it would close a cycle. In that case it returns the cycle, starting with
  /// the edge.
  std::vector<Edge> add(const Edge& edge);
  /// Adds all the edges with one update of the closure, or none if they would close a cycle.
  [[nodiscard]] bool try_add_all(std::span<const Edge> edges);

  /// An edge is listed as often as it was added.
  [[nodiscard]] std::span<const Edge> edges_from(std::size_t node) const { return edges_[node]; }
  /// Returns the nodes in topological order. A tie goes to the lowest node.
  [[nodiscard]] std::vector<std::size_t> sorted() const;

 private:
  std::vector<std::vector<Edge>> edges_;
  /// For each node, the nodes that it reaches, and the nodes that reach it.
  std::vector<NodeSet> descendants_;
  std::vector<NodeSet> ancestors_;
};

}  // namespace orrery::detail
