#include "cli/inspector/markers.hpp"

#include <cmath>

namespace orrery::cli::inspector {
namespace {

/// The point with the highest priority represents its cell. A hash of the id favours no archetype
/// and is stable between frames. An entity that has the colour field outranks every entity that
/// lacks it.
std::uint32_t priority_of(const PointCloud::Point& point) {
  const auto hash = static_cast<std::uint32_t>(point.entity * 0x9E3779B97F4A7C15 >> 33);
  return std::isnan(point.value) ? hash : hash | 1U << 31;
}

}  // namespace

std::vector<Marker> bin_points(const PointCloud& cloud, const Grid& grid) {
  // Points arrive in no spatial order, so a Cell is kept small to let the grid fit in the CPU
  // cache.
  struct Cell {
    std::uint64_t priority_and_index = 0;
    std::uint32_t count = 0;
  };
  std::vector<Cell> cells(grid.columns * grid.rows);
  const double cells_per_unit = 1 / grid.cell;
  const auto to_cells = [&](const PointCloud::Point& point) {
    return std::pair((point.x - grid.x) * cells_per_unit, (point.y - grid.y) * cells_per_unit);
  };

  const auto columns = static_cast<double>(grid.columns);
  const auto rows = static_cast<double>(grid.rows);
  for (std::size_t index = 0; index < cloud.points.size(); ++index) {
    const PointCloud::Point& point = cloud.points[index];
    const auto [x, y] = to_cells(point);
    const bool inside = x >= 0 && x < columns && y >= 0 && y < rows;
    if (!inside) continue;
    Cell& cell = cells[static_cast<std::size_t>(y) * grid.columns + static_cast<std::size_t>(x)];
    cell.priority_and_index =
        std::max(cell.priority_and_index, std::uint64_t{priority_of(point)} << 32 | index);
    ++cell.count;
  }

  std::vector<Marker> markers;
  markers.reserve(std::min(cells.size(), cloud.points.size()));
  for (const Cell& cell : cells) {
    if (cell.count == 0) continue;
    const PointCloud::Point& point =
        cloud.points[static_cast<std::uint32_t>(cell.priority_and_index)];
    const auto [x, y] = to_cells(point);
    markers.push_back(
        {point.entity, point.value, static_cast<float>(x), static_cast<float>(y), cell.count, 0});
  }
  return markers;
}

}  // namespace orrery::cli::inspector
