#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/inspector/point_cloud.hpp"

namespace orrery::cli::inspector {

/// Divides part of the world into square cells. (x, y) is the corner with the lowest coordinates.
struct Grid {
  double x = 0;
  double y = 0;
  double cell = 1;
  std::size_t columns = 0;
  std::size_t rows = 0;
};

/// Represents all the entities in one cell, so that the page's work is bounded by its pixels and
/// not by the size of the world. page/map/frame.js reads this layout.
struct Marker {
  std::uint64_t entity;
  double value;
  /// The position is measured in cells from the grid's corner.
  float x;
  float y;
  /// The number of entities in the cell.
  std::uint32_t count;
  std::uint32_t padding;
};

/// Returns one marker for each cell that holds at least one point.
std::vector<Marker> bin_points(const PointCloud& cloud, const Grid& grid);

}  // namespace orrery::cli::inspector
