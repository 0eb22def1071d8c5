#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "toolkit/vector_axes.hpp"

namespace orrery::detail {
// This is part of spatial_index.cpp alone, and internal linkage helps the compiler inline it.
namespace {

/// The most bits in a Morton code. With more, the counting sort's counts would not stay in the
/// cache.
constexpr int max_curve_bits = 16;

/// Returns the bits of a cell's coordinate along one axis, in a grid for this many points.
template <class Vec>
int cell_bits(std::uint32_t points) {
  return std::min(static_cast<int>(std::bit_width(points)), max_curve_bits) / axes<Vec>;
}

/// Divides a box into square cells, and gives each cell's Morton code. Points outside the box fall
/// in the cells at its edge. Coordinates are halved, so that the difference of two doubles cannot
/// overflow.
template <class Vec>
class MortonGrid {
 public:
  MortonGrid(const Vec& low, const Vec& high) {
    for (int i = 0; i < axes<Vec>; ++i) {
      low_[i] = half(low, i);
      high_[i] = half(high, i);
    }
  }

  /// Whether the box is too small to divide.
  [[nodiscard]] bool is_degenerate() const { return side() < 1e-300; }

  /// Shrinks the box to the part that lies within half a side of `bulk`.
  void clip_around(const MortonGrid& bulk) {
    for (int i = 0; i < axes<Vec>; ++i) {
      low_[i] = std::max(low_[i], bulk.low_[i] - bulk.side() / 2);
      high_[i] = std::min(high_[i], bulk.high_[i] + bulk.side() / 2);
    }
  }

  void divide(int bits) {
    last_ = std::ldexp(1.0, bits) - 0.5;
    scale_ = last_ / side();
  }

  [[nodiscard]] std::uint32_t morton_code(const Vec& v) const {
    std::uint32_t place = 0;
    for (int i = 0; i < axes<Vec>; ++i) {
      const double cell = std::clamp((half(v, i) - low_[i]) * scale_, 0.0, last_);
      place |= spread_bits(static_cast<std::uint32_t>(static_cast<std::int32_t>(cell))) << i;
    }
    return place;
  }

 private:
  static double half(const Vec& v, int axis) { return 0.5 * coordinates(v)[axis]; }

  /// Spreads the bits apart, so that the bits of the other axes can be interleaved with them.
  static std::uint32_t spread_bits(std::uint32_t bits) {
    if constexpr (axes<Vec> == 2) {
      bits = (bits | bits << 4) & 0x0F0F;
      bits = (bits | bits << 2) & 0x3333;
      return (bits | bits << 1) & 0x5555;
    } else {
      bits = (bits | bits << 8) & 0x100F;
      bits = (bits | bits << 4) & 0x10C3;
      return (bits | bits << 2) & 0x1249;
    }
  }

  [[nodiscard]] double side() const {
    double longest = 0;
    for (int i = 0; i < axes<Vec>; ++i) longest = std::max(longest, high_[i] - low_[i]);
    return longest;
  }

  std::array<double, axes<Vec>> low_;
  std::array<double, axes<Vec>> high_;
  double last_ = 0;
  double scale_ = 0;
};

/// Returns the bounds of an evenly spaced sample of the points, ignoring the sample's extremes on
/// each axis.
template <class Vec, class Point>
MortonGrid<Vec> trimmed_bounds(std::span<const Point> points) {
  constexpr std::size_t extremes = 4;
  std::array<RealOf<Vec>, 64> sample;
  auto low = coordinates(Vec{});
  auto high = low;
  for (int axis = 0; axis < axes<Vec>; ++axis) {
    for (std::size_t i = 0; i < sample.size(); ++i) {
      sample[i] = coordinates(points[i * points.size() / sample.size()].position)[axis];
    }
    std::ranges::sort(sample);
    low[axis] = sample[extremes];
    high[axis] = sample[sample.size() - 1 - extremes];
  }
  return {std::bit_cast<Vec>(low), std::bit_cast<Vec>(high)};
}

}  // namespace
}  // namespace orrery::detail
