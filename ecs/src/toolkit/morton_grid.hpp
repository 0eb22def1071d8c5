#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "toolkit/vector_axes.hpp"

namespace orrery::detail {
// Internal linkage helps the compiler inline these.
namespace {

/// The most bits in a Morton code. With more, the counting sort's counts would not stay in the
/// cache.
constexpr int max_curve_bits = 16;

/// Returns the bits of a cell's coordinate along one axis, in a grid for this many points.
template <class Vec>
int cell_bits(std::uint32_t points) {
  return std::min(static_cast<int>(std::bit_width(points)), max_curve_bits) / axes<Vec>;
}

// A grid works in halved coordinates, so that the difference of two doubles cannot overflow.

/// The box that a grid is to cover.
template <class Vec>
class GridBounds {
 public:
  GridBounds(const Vec& low, const Vec& high) {
    for (int i = 0; i < axes<Vec>; ++i) {
      low_[i] = 0.5 * coordinate(low, i);
      high_[i] = 0.5 * coordinate(high, i);
    }
  }

  /// Whether the box is too small to divide.
  [[nodiscard]] bool is_degenerate() const { return side() < 1e-300; }

  /// Shrinks the box to the part that lies within half a side of `bulk`.
  void clip_around(const GridBounds& bulk) {
    for (int i = 0; i < axes<Vec>; ++i) {
      low_[i] = std::max(low_[i], bulk.low_[i] - bulk.side() / 2);
      high_[i] = std::min(high_[i], bulk.high_[i] + bulk.side() / 2);
    }
  }

  [[nodiscard]] GridPlacement divide(int bits) const {
    const double last_cell = (1 << bits) - 0.5;
    return {low_, last_cell / side(), last_cell};
  }

 private:
  [[nodiscard]] double side() const {
    double longest = 0;
    for (int i = 0; i < axes<Vec>; ++i) longest = std::max(longest, high_[i] - low_[i]);
    return longest;
  }

  std::array<double, 3> low_{};
  std::array<double, 3> high_{};
};

/// Returns the number of the cell that holds a coordinate, which never falls as the coordinate
/// rises. A point outside the grid is in a cell at its edge.
[[gnu::always_inline]] inline std::uint32_t cell_along(const GridPlacement& grid, int axis,
                                                       double value) {
  const double cell = (0.5 * value - grid.low[axis]) * grid.scale;
  return static_cast<std::uint32_t>(
      static_cast<std::int32_t>(lesser(greater(cell, 0.0), grid.last_cell)));
}

/// Returns an axis's part of a Morton code, in which the bits of the axes are interleaved.
template <class Vec>
[[gnu::always_inline]] inline std::uint32_t morton_bits(int axis, std::uint32_t cell) {
  if constexpr (axes<Vec> == 2) {
    cell = (cell | cell << 4) & 0x0F0F;
    cell = (cell | cell << 2) & 0x3333;
    return ((cell | cell << 1) & 0x5555) << axis;
  } else {
    cell = (cell | cell << 8) & 0x100F;
    cell = (cell | cell << 4) & 0x10C3;
    return ((cell | cell << 2) & 0x1249) << axis;
  }
}

constexpr std::size_t morton_block_points = 32;

/// Writes the Morton code of each point's cell. `codes` must have room for whole blocks.
template <class Vec, class Point>
void compute_morton_codes(const GridPlacement grid, std::span<const Point> points,
                          std::uint16_t* codes) {
  // A block's coordinates are first gathered by axis, so that the arithmetic is vectorised.
  constexpr std::size_t block = morton_block_points;
  std::array<std::array<RealOf<Vec>, block>, axes<Vec>> values{};
  for (std::size_t first = 0; first < points.size(); first += block) {
    const std::size_t count = std::min(block, points.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      for (int axis = 0; axis < axes<Vec>; ++axis) {
        values[axis][i] = coordinate(points[first + i].position, axis);
      }
    }
    for (std::size_t i = 0; i < block; ++i) {
      std::uint32_t code = 0;
      for (int axis = 0; axis < axes<Vec>; ++axis) {
        code |= morton_bits<Vec>(axis, cell_along(grid, axis, values[axis][i]));
      }
      codes[first + i] = static_cast<std::uint16_t>(code);
    }
  }
}

/// Returns the bounds of an evenly spaced sample of the points, ignoring the sample's extremes on
/// each axis.
template <class Vec, class Point>
GridBounds<Vec> trimmed_bounds(std::span<const Point> points) {
  constexpr std::size_t extremes = 4;
  std::array<RealOf<Vec>, 64> sample;
  Vec low{};
  Vec high{};
  for (int axis = 0; axis < axes<Vec>; ++axis) {
    for (std::size_t i = 0; i < sample.size(); ++i) {
      sample[i] = coordinate(points[i * points.size() / sample.size()].position, axis);
    }
    std::ranges::sort(sample);
    coordinate(low, axis) = sample[extremes];
    coordinate(high, axis) = sample[sample.size() - 1 - extremes];
  }
  return {low, high};
}

}  // namespace
}  // namespace orrery::detail
