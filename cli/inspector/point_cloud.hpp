#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "orrery/v1/world.pb.h"

namespace orrery::cli::inspector {

/// Tracks the range of a set of values.
struct Extent {
  double minimum = std::numeric_limits<double>::infinity();
  double maximum = -std::numeric_limits<double>::infinity();

  void include(double value) {
    minimum = std::min(minimum, value);
    maximum = std::max(maximum, value);
  }
};

/// Holds the position of every matching entity at one revision. It is the result of a query whose
/// first two fields are the axes. The remaining fields give the colour: either one numeric field,
/// or components that divide the entities into groups.
struct PointCloud {
  struct Point {
    std::uint64_t entity;
    double x;
    double y;
    /// The value of the colour field, or NaN if the entity lacks that field. When the colour comes
    /// from components, this is the index of the entity's group.
    double value;
  };
  /// Counts the entities that have the same set of the query's components.
  struct Group {
    std::vector<std::string> components;
    std::uint64_t entities = 0;
  };
  /// Summarises the whole result, for the legend and for fitting the camera.
  struct Totals {
    std::uint64_t matched = 0;
    std::uint64_t placed = 0;
    std::vector<Group> groups;
    Extent x;
    Extent y;
    Extent value;
  };

  /// Adds a table's entities, except those that lack an axis or whose position is not finite.
  void add(const v1::QueryRequest& query, const v1::Table& table);

  v1::Stamp stamp;
  std::vector<Point> points;
  Totals totals;
  bool float_axes = false;
};

}  // namespace orrery::cli::inspector
