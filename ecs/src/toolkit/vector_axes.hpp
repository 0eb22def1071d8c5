// Per-axis arithmetic on any vector type that a SpatialIndex can hold.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "orrery/spatial_index.hpp"

namespace orrery::detail {
// This is part of spatial_index.cpp alone, and internal linkage helps the compiler inline it.
namespace {

template <class Vec>
constexpr int axes = sizeof(Vec) / sizeof(RealOf<Vec>);

template <class Vec>
auto coordinates(const Vec& v) {
  return std::bit_cast<std::array<RealOf<Vec>, axes<Vec>>>(v);
}

template <class Vec>
bool finite(const Vec& v) {
  return std::ranges::all_of(coordinates(v), [](auto value) { return std::isfinite(value); });
}

template <class Vec, class Pick>
Vec by_axis(const Vec& a, const Vec& b, Pick pick) {
  auto result = coordinates(a);
  for (int i = 0; i < axes<Vec>; ++i) result[i] = pick(result[i], coordinates(b)[i]);
  return std::bit_cast<Vec>(result);
}
template <class Vec>
Vec min_by_axis(const Vec& a, const Vec& b) {
  return by_axis(a, b, [](auto x, auto y) { return x < y ? x : y; });
}
template <class Vec>
Vec max_by_axis(const Vec& a, const Vec& b) {
  return by_axis(a, b, [](auto x, auto y) { return x > y ? x : y; });
}

/// For floats, the result has the same bits as `distance_squared` in math.hpp.
template <class Vec>
RealOf<Vec> squared_distance(const Vec& a, const Vec& b) {
  const auto squares = coordinates(by_axis(a, b, [](auto x, auto y) { return (x - y) * (x - y); }));
  return std::accumulate(squares.begin() + 1, squares.end(), squares[0]);
}

}  // namespace
}  // namespace orrery::detail
