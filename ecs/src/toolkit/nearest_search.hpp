#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "orrery/spatial_index.hpp"
#include "toolkit/vector_axes.hpp"

namespace orrery {

/// Finds the nearest points that a callback accepts. It goes down the tree, nearer child first.
template <class Vec>
class SpatialIndex<Vec>::NearestSearch {
 public:
  NearestSearch(const SpatialIndex& index, Vec center, Real radius, std::span<Neighbor<Vec>> out,
                Callback accept)
      : points_(index.points_.data()),
        nodes_(index.nodes_.data()),
        center_(center),
        accept_(accept),
        limit_{radius * radius, UINT64_MAX},
        out_(out) {}

  /// Returns the number of points that it has put in the output, nearest first.
  [[nodiscard]] std::size_t find() {
    search(nodes_[0]);
    std::sort_heap(out_.data(), out_.data() + kept_, ranks_before);
    return kept_;
  }

 private:
  /// The order of results: nearer first, then by entity id.
  struct Rank {
    Real distance_squared;
    std::uint64_t id;

    friend bool operator<(Rank a, Rank b) {
      if (a.distance_squared == b.distance_squared) [[unlikely]] {
        return a.id < b.id;
      }
      return a.distance_squared < b.distance_squared;
    }
  };

  static constexpr auto ranks_before = [](const Neighbor<Vec>& a, const Neighbor<Vec>& b) {
    return Rank{a.distance_squared, a.entity.id()} < Rank{b.distance_squared, b.entity.id()};
  };

  /// Returns a rank that no point in the box precedes.
  [[nodiscard]] Rank lower_bound_rank(const Node& box) const {
    return {detail::squared_distance_to_box(box.low, box.high, center_), box.lowest_id.id()};
  }

  void search(const Node& node) {
    if (node.points != 0) return scan(node);
    const Node& first = nodes_[node.first];
    const Node& second = nodes_[node.first + 1];
    const Rank first_rank = lower_bound_rank(first);
    const Rank second_rank = lower_bound_rank(second);
    if (second_rank < first_rank) {
      if (limit_ < second_rank) return;
      search(second);
      if (!(limit_ < first_rank)) search(first);
    } else {
      if (limit_ < first_rank) return;
      search(first);
      if (!(limit_ < second_rank)) search(second);
    }
  }

  // Inlined, it would make each level of the search save more registers.
  [[gnu::noinline]] void scan(const Node& leaf) {
    const Vec center = center_;
    for (const Point& point : std::span(points_ + leaf.first, leaf.points)) {
      const Real squared = detail::squared_distance(point.position, center);
      if (squared > limit_.distance_squared || limit_ < Rank{squared, point.entity.id()}) continue;
      keep({point.entity, point.position, squared});
    }
  }

  /// Adds a candidate to the results, which are a heap with the worst on top. Once the output is
  /// full, the worst result becomes the search's limit.
  void keep(const Neighbor<Vec>& found) {
    if (!accept_.call(accept_.context, found)) return;
    Neighbor<Vec>* const heap = out_.data();
    if (kept_ == out_.size()) {
      if (kept_ > 1) std::pop_heap(heap, heap + kept_, ranks_before);
      --kept_;
    }
    heap[kept_++] = found;
    if (kept_ > 1) std::push_heap(heap, heap + kept_, ranks_before);
    if (kept_ == out_.size()) limit_ = {heap->distance_squared, heap->entity.id()};
  }

  const Point* points_;
  const Node* nodes_;
  Vec center_;
  Callback accept_;
  Rank limit_;
  std::span<Neighbor<Vec>> out_;
  std::size_t kept_ = 0;
};

}  // namespace orrery
