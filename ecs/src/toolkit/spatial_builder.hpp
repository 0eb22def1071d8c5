#pragma once

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "orrery/spatial_index.hpp"
#include "toolkit/morton_grid.hpp"
#include "toolkit/vector_axes.hpp"

namespace orrery {

/// Sorts the points, and builds the tree of bounding boxes. Game code sees the order of the points
/// and the shape of the tree in the order of its callbacks, so a replay depends on both.
template <class Vec>
class SpatialIndex<Vec>::Builder {
 public:
  explicit Builder(SpatialIndex& index) : index_(index), nodes_(index.nodes_) {}

  void build(std::span<const Point> points) {
    reserve(points.size());
    nodes_.clear();
    bool finite = true;
    Node box = box_around(points, finite);
    if (!finite) {
      index_.unsorted_.clear();
      std::ranges::copy_if(points, std::back_inserter(index_.unsorted_),
                           [](const Point& point) { return detail::finite(point.position); });
      points = index_.unsorted_;
      box = box_around(points);
    }
    index_.points_.resize(points.size());
    index_.unsorted_keys_.resize(points.size() + detail::morton_block_points);
    if (points.empty()) return;
    nodes_.push_back(box);
    index_.grid_ = divide(0, points, index_.cell_starts_);
    // A crowded cell is left as a leaf until here, so that one finer grid at a time needs memory.
    for (std::uint32_t node = 1; node < nodes_.size(); ++node) {
      if (nodes_[node].points <= leaf_points) continue;
      const std::span<const Point> crowd(&index_.points_[nodes_[node].first], nodes_[node].points);
      index_.unsorted_.assign(crowd.begin(), crowd.end());
      divide(node, index_.unsorted_, index_.fine_cell_starts_);
    }
  }

 private:
  static constexpr std::uint32_t leaf_points = 24;

  /// With a lane for each axis, one instruction works on a whole position.
  using FloatLanes [[gnu::vector_size(16)]] = float;
  using DoubleLanes [[gnu::vector_size(32)]] = double;
  using Lanes = std::conditional_t<detail::FloatVector<Vec>, FloatLanes, DoubleLanes>;

  /// The buffers are sized for the worst layout and for a growing population. Pages that stay
  /// unused cost no memory.
  void reserve(std::size_t points) {
    if (points <= index_.points_.capacity()) return;
    const std::size_t capacity = points + points / 2;
    const std::size_t cells = std::min<std::size_t>(2 * capacity, 1 << detail::max_curve_bits);
    nodes_.reserve(2 * capacity);
    index_.unsorted_.reserve(capacity);
    index_.unsorted_keys_.reserve(capacity + detail::morton_block_points);
    index_.cell_starts_.reserve(cells + 1);
    index_.fine_cell_starts_.reserve(cells + 1);
    index_.points_.reserve(capacity);
  }

  /// Returns the points' box, as a leaf. `finite` is cleared if one of them is not finite.
  [[gnu::always_inline]] static Node box_around(std::span<const Point> points, bool& finite) {
    if (points.empty()) return {};
    Lanes low = Lanes{} + std::numeric_limits<Real>::infinity();
    Lanes high = -low;
    auto flawed = Lanes{} != 0;
    std::uint64_t lowest_id = UINT64_MAX;
    for (const Point& point : points) {
      const auto along = [&](int axis) {
        return detail::coordinate(point.position, axis % detail::axes<Vec>);
      };
      const Lanes position{along(0), along(1), along(2), along(3)};
      low = low < position ? low : position;
      high = high > position ? high : position;
      flawed |= position * 0 != 0;
      lowest_id = detail::lesser(lowest_id, point.entity.id());
    }
    Node box{{}, {}, Entity(lowest_id), 0, static_cast<std::uint32_t>(points.size())};
    for (int i = 0; i < detail::axes<Vec>; ++i) {
      detail::coordinate(box.low, i) = low[i];
      detail::coordinate(box.high, i) = high[i];
      finite = finite && flawed[i] == 0;
    }
    return box;
  }
  [[gnu::always_inline]] static Node box_around(std::span<const Point> points) {
    bool finite = true;
    return box_around(points, finite);
  }

  /// Sorts a leaf's points into its place along the curve of a new grid, and makes the leaf their
  /// tree. `starts` gets the place of each cell, and then the end.
  detail::GridPlacement divide(std::uint32_t leaf, std::span<const Point> points,
                               std::vector<std::uint32_t>& starts) {
    const int bits = detail::cell_bits<Vec>(nodes_[leaf].points);
    const std::uint32_t cells = 1U << bits * detail::axes<Vec>;
    const detail::GridPlacement grid = compute_keys(nodes_[leaf], points, bits);
    const std::uint16_t* const keys = index_.unsorted_keys_.data();
    starts.assign(cells + 1, 0);
    for (std::size_t i = 0; i < points.size(); ++i) ++starts[keys[i]];
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin(), std::plus(),
                        nodes_[leaf].first);
    Point* const sorted = index_.points_.data();
    for (std::size_t i = points.size(); i-- > 0;) sorted[--starts[keys[i]]] = points[i];
    build_tree(leaf, starts.data(), cells);
    return grid;
  }

  /// Computes each point's key, which is its cell's Morton code. If there are more points than fit
  /// a leaf, at least two get different keys.
  detail::GridPlacement compute_keys(const Node& box, std::span<const Point> points, int bits) {
    std::uint16_t* const keys = index_.unsorted_keys_.data();
    detail::GridBounds<Vec> bounds(box.low, box.high);
    if (bounds.is_degenerate()) {
      // All points coincide, so any split is as good as another.
      for (std::uint64_t i = 0; i < points.size(); ++i) {
        keys[i] = static_cast<std::uint16_t>((i << bits * detail::axes<Vec>) / points.size());
      }
      return {};
    }
    if (points.size() >= 1024) {
      const detail::GridBounds<Vec> bulk = detail::trimmed_bounds<Vec>(points);
      if (!bulk.is_degenerate()) bounds.clip_around(bulk);
    }
    const detail::GridPlacement grid = bounds.divide(bits);
    detail::compute_morton_codes<Vec>(grid, points, keys);
    return grid;
  }

  /// Makes a node the tree of the points in consecutive cells, by halving those.
  void build_tree(std::uint32_t node, const std::uint32_t* starts, std::uint32_t cells) {
    const std::uint32_t begin = starts[0];
    const std::uint32_t end = starts[cells];
    while (end - begin > leaf_points && cells > 1) {
      cells /= 2;
      if (starts[cells] == begin) {
        starts += cells;
      } else if (starts[cells] != end) {
        return build_children(node, starts, cells);
      }
    }
    nodes_[node] = box_around({&index_.points_[begin], end - begin});
    nodes_[node].first = begin;
  }

  void build_children(std::uint32_t parent, const std::uint32_t* starts, std::uint32_t cells_each) {
    const auto first = static_cast<std::uint32_t>(nodes_.size());
    nodes_.emplace_back();
    nodes_.emplace_back();
    build_tree(first, starts, cells_each);
    build_tree(first + 1, starts + cells_each, cells_each);
    const Node& second = nodes_[first + 1];
    Node box = nodes_[first];
    detail::enclose(box.low, box.high, second.low, second.high);
    nodes_[parent] = {box.low, box.high,
                      Entity(detail::lesser(box.lowest_id.id(), second.lowest_id.id())), first};
  }

  SpatialIndex& index_;
  std::vector<Node>& nodes_;
};

}  // namespace orrery
