#pragma once

#include <algorithm>
#include <limits>
#include <map>

#include "views/coordinates.hpp"
#include "views/view.hpp"

namespace orrery::server {

/// The range of values that a selector allows in one field.
struct Interval {
  FieldRef field;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  void narrow(Comparison::Op op, const Scalar& value) {
    using Op = Comparison::Op;
    const bool ordered = type_of(value) < FieldType::string;
    if (op == Op::not_equal || (op != Op::equal && !ordered)) return;
    const double bound = coordinate_of(value);
    if (op != Op::less && op != Op::less_equal) low = std::max(low, bound);
    if (op != Op::greater && op != Op::greater_equal) high = std::min(high, bound);
  }
};

/// A region that holds every match of a selector, whose axes are the fields that its `where` bounds
/// on both sides or fixes, compound ones aside. Returns nullopt if there are none. The same fields
/// give the same axes.
inline std::optional<Region> bounds_of(const Selector& selector) {
  std::map<std::pair<std::uint32_t, std::size_t>, Interval> intervals;
  for (const auto& [field, op, value] : selector.where) {
    if (field.field().type() == FieldType::compound) continue;
    intervals.try_emplace({field.type->id(), field.index}, Interval{field})
        .first->second.narrow(op, value);
  }
  Region region;
  Sphere& sphere = region.sphere;
  std::array<double, 3> half_sides{};
  for (const auto& [key, interval] : intervals) {
    const auto& [field, low, high] = interval;
    const std::size_t axis = region.axes.size();
    if (!std::isfinite(low) || !std::isfinite(high) || axis == half_sides.size()) continue;
    region.axes.push_back(field);
    sphere.center[axis] = low >= high ? low : low / 2 + high / 2;
    if (low < high)
      half_sides[axis] = std::max(sphere.center[axis] - low, high - sphere.center[axis]);
  }
  if (region.axes.empty()) return std::nullopt;
  sphere.box = half_sides;
  sphere.radius = std::sqrt(Sphere{}.squared_distance_to(half_sides)) * (1 + 1e-9);
  return region;
}

}  // namespace orrery::server
