#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "orrery/spatial_index.hpp"
#include "toolkit/morton_grid.hpp"
#include "toolkit/vector_axes.hpp"

namespace orrery {
namespace detail {

/// An odd-even transposition sort, for a few numbers whose order cannot be predicted.
template <std::size_t N>
[[gnu::always_inline]] inline void sort_without_branches(std::array<std::uint64_t, N>& numbers) {
#pragma GCC unroll 8
  for (std::size_t round = 0; round < N; ++round) {
    for (std::size_t i = round % 2; i + 1 < N; i += 2) {
      const std::uint64_t least = lesser(numbers[i], numbers[i + 1]);
      numbers[i + 1] ^= numbers[i] ^ least;
      numbers[i] = least;
    }
  }
}

}  // namespace detail

/// Visits the points within a radius, in their order in the index. A small search finds them by
/// the grid, and any other by the tree.
template <class Vec>
class SpatialIndex<Vec>::RadiusSearch {
 public:
  RadiusSearch(const SpatialIndex& index, Vec center, Real radius, Callback visit)
      : index_(index), center_(center), radius_(radius), limit_(radius * radius), visit_(visit) {}

  /// Returns false as soon as the callback does.
  [[nodiscard]] bool visit_all() {
    if (index_.grid_.scale == 0 || !std::isfinite(limit_)) return scan_tree(0) && visit_hits();
    const Ranges ranges = ranges_in_reach();
    std::uint32_t points = 0;
    for (const Range range : ranges) points += range.end - range.begin;
    if (points > max_points_by_grid) return scan_tree(0) && visit_hits();
    for (const Range range : ranges) scan(range);
    return visit_hits();
  }

 private:
  static constexpr int axes = detail::axes<Vec>;
  /// With more, the tree's boxes save more distances than it takes to reach them.
  static constexpr std::uint32_t max_points_by_grid = 512;
  /// A search of the tree visits its hits in small batches, since the first may end it.
  static constexpr std::uint32_t batch_hits = 32;

  /// Marks a part of the box that has no cells, and sorts it last.
  static constexpr std::uint64_t no_part = std::uint64_t{1} << 63;

  struct Range {
    std::uint32_t begin;
    std::uint32_t end;
  };
  using Ranges = std::array<Range, std::size_t{1} << axes>;

  /// Returns ranges of points, in order, which hold all that are within the radius.
  ///
  /// The curve leaves a box of cells for long only where it crosses from one large, aligned block
  /// of cells to the next. So the box is cut there, once along each axis, and each part takes the
  /// stretch of the curve from its lowest corner to its highest.
  [[nodiscard]] Ranges ranges_in_reach() const {
    // A point beyond the radius can be within it after rounding, or if the square underflows.
    const double reach = 1.00001 * radius_ + 2 * std::sqrt(std::numeric_limits<Real>::min());
    std::array<std::uint32_t, axes> low;
    std::array<std::uint32_t, axes> high;
    std::uint32_t widest = 0;
    for (int i = 0; i < axes; ++i) {
      low[i] = detail::cell_along(index_.grid_, i, detail::coordinate(center_, i) - reach);
      high[i] = detail::cell_along(index_.grid_, i, detail::coordinate(center_, i) + reach);
      widest |= high[i] - low[i];
    }
    const std::uint32_t block = 1U << std::bit_width(widest);

    // Each part holds the Morton code of its first cell above that of its last.
    std::array<std::uint64_t, std::size_t{1} << axes> parts{};
    for (int i = 0; i < axes; ++i) {
      const auto codes = [&](std::uint32_t first, std::uint32_t last) {
        return std::uint64_t{detail::morton_bits<Vec>(i, first)} << 32 |
               detail::morton_bits<Vec>(i, last);
      };
      const std::uint32_t cut = detail::lesser(low[i] | (block - 1), high[i]);
      const std::uint64_t before = codes(low[i], cut);
      const std::uint64_t after = codes(cut + 1, high[i]) | (cut == high[i] ? no_part : 0);
      for (std::size_t part = 0; part < parts.size(); ++part) {
        parts[part] |= (part >> i & 1) == 0 ? before : after;
      }
    }
    detail::sort_without_branches(parts);

    Ranges ranges;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::uint64_t mask = parts[i] < no_part ? UINT32_MAX : 0;
      ranges[i] = {index_.cell_starts_[parts[i] >> 32 & mask],
                   index_.cell_starts_[(parts[i] + 1) & mask]};
    }
    return ranges;
  }

  /// Notes the range's points that are within the radius. No branch could predict which they are.
  void scan(Range range) {
    const Point* const points = index_.points_.data();
    const Vec center = center_;
    const Real limit = limit_;
    std::size_t count = hit_count_;
    for (std::uint32_t i = range.begin; i < range.end; ++i) {
      hits_[count] = i;
      count += detail::squared_distance(points[i].position, center) <= limit ? 1 : 0;
    }
    hit_count_ = count;
  }

  [[nodiscard]] bool reaches(const Node& node) const {
    return detail::squared_distance_to_box(node.low, node.high, center_) <= limit_;
  }

  [[nodiscard]] bool scan_tree(std::uint32_t at) {
    const Node* const nodes = index_.nodes_.data();
    while (nodes[at].points == 0) {
      at = nodes[at].first;
      const bool first = reaches(nodes[at]);
      const bool second = reaches(nodes[at + 1]);
      if (!first && !second) return true;
      if (first && second && !scan_tree(at)) return false;
      at += second ? 1 : 0;
    }
    scan({nodes[at].first, nodes[at].first + nodes[at].points});
    return hit_count_ < batch_hits || visit_hits();
  }

  [[nodiscard]] bool visit_hits() {
    const Point* const points = index_.points_.data();
    for (const std::uint32_t hit : std::span(hits_.data(), std::exchange(hit_count_, 0))) {
      const auto& [entity, position] = points[hit];
      if (!visit_.call(visit_.context,
                       {entity, position, detail::squared_distance(position, center_)})) {
        return false;
      }
    }
    return true;
  }

  const SpatialIndex& index_;
  Vec center_;
  Real radius_;
  Real limit_;
  Callback visit_;
  std::size_t hit_count_ = 0;
  std::array<std::uint32_t, max_points_by_grid> hits_;
};

}  // namespace orrery
