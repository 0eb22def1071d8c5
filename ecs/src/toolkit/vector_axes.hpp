// Per-axis arithmetic on any vector type that a SpatialIndex can hold.
#pragma once

#include <cmath>
#include <concepts>
#include <type_traits>

#include "orrery/spatial_index.hpp"

namespace orrery::detail {
// Internal linkage helps the compiler inline these.
namespace {

template <class Vec>
constexpr int axes = sizeof(Vec) / sizeof(RealOf<Vec>);

// These compile to one instruction, which std::min and std::max often do not.
template <class Number>
Number lesser(Number a, Number b) {
  return a < b ? a : b;
}
template <class Number>
Number greater(Number a, Number b) {
  return a > b ? a : b;
}

/// Returns a reference to one coordinate. In an unrolled loop over the axes, that costs nothing.
template <class Vec>
[[gnu::always_inline]] inline auto& coordinate(Vec& v, int axis) {
  using Bare = std::remove_const_t<Vec>;
  if constexpr (std::same_as<Bare, Vec2>) {
    return axis == 0 ? v.x : v.y;
  } else if constexpr (std::same_as<Bare, Vec3>) {
    if (axis == 2) return v.z;
    return axis == 0 ? v.x : v.y;
  } else {
    return v[axis];
  }
}

template <class Vec>
bool finite(const Vec& v) {
  bool all = true;
  for (int i = 0; i < axes<Vec>; ++i) all &= std::isfinite(coordinate(v, i));
  return all;
}

/// Widens the box from `low` to `high` until it holds another box.
template <class Vec>
[[gnu::always_inline]] inline void enclose(Vec& low, Vec& high, const Vec& other_low,
                                           const Vec& other_high) {
  for (int i = 0; i < axes<Vec>; ++i) {
    coordinate(low, i) = lesser(coordinate(low, i), coordinate(other_low, i));
    coordinate(high, i) = greater(coordinate(high, i), coordinate(other_high, i));
  }
}

/// For floats, the result has the same bits as `distance_squared` in math.hpp.
template <class Vec>
[[gnu::always_inline]] inline RealOf<Vec> squared_distance(const Vec& a, const Vec& b) {
  const auto square = [&](int i) {
    const RealOf<Vec> difference = coordinate(a, i) - coordinate(b, i);
    return difference * difference;
  };
  RealOf<Vec> sum = square(0);
  for (int i = 1; i < axes<Vec>; ++i) sum += square(i);
  return sum;
}

/// No point in the box has a lower `squared_distance`. This holds despite rounding, because each
/// step of the computation is monotonic.
template <class Vec>
[[gnu::always_inline]] inline RealOf<Vec> squared_distance_to_box(const Vec& low, const Vec& high,
                                                                  const Vec& v) {
  Vec closest;
  for (int i = 0; i < axes<Vec>; ++i) {
    coordinate(closest, i) =
        lesser(greater(coordinate(v, i), coordinate(low, i)), coordinate(high, i));
  }
  return squared_distance(closest, v);
}

}  // namespace
}  // namespace orrery::detail
