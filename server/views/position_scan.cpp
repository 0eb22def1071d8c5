#include "views/position_scan.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "views/coordinates.hpp"
#include "views/nearest.hpp"
#include "views/windows.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t scan_block_rows = 64;
/// A guess that falls short costs only one more pass, so it needs little room for chance.
constexpr double guess_margin = 1.05;

}  // namespace

struct PositionScan::Hits {
  std::size_t count;
  std::array<Row, max_rows> rows;
  std::array<double, max_rows> distances;
};

bool PositionScan::assign(const World& world, std::span<const FieldRef> axes,
                          const Selector& selector) {
  const host::CompiledQuery placed(world, with_axes(selector, axes));
  if (placed.rows() > max_rows) return false;
  entities_.clear();
  const std::size_t padded = (placed.rows() / scan_block_rows + 1) * scan_block_rows;
  for (std::vector<double>& axis : coordinates_) axis.assign(padded, 0);
  for (const host::ChunkView& chunk : placed.chunks()) {
    each_window(placed, chunk, [&](const host::ChunkView& window) {
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        double* const out = &coordinates_[axis][entities_.size()];
        Coordinates(world, window, axes[axis]).with([&](auto at) {
          for (std::size_t row = 0; row < window.size(); ++row) out[row] = at(row);
        });
      }
      entities_.insert(entities_.end(), window.entities().begin(), window.entities().end());
    });
  }
  auto& [x, y, z] = coordinates_;
  for (std::size_t row = 0; row < padded; ++row) {
    if (row >= entities_.size() || !is_finite({x[row], y[row], z[row]})) {
      x[row] = std::numeric_limits<double>::quiet_NaN();
    }
  }
  return true;
}

std::vector<PositionScan::Row> PositionScan::find(const Region& region,
                                                  const std::array<double, 3>& center) const {
  Hits hits;
  const double guess = region.likely_radius();
  find_within({center, guess}, hits);
  if (hits.count < region.nearest && guess < region.sphere.radius) {
    find_within({center, region.sphere.radius}, hits);
  }
  std::vector<Row> rows(hits.rows.begin(), hits.rows.begin() + hits.count);
  if (region.nearest == 0) return rows;
  double reach = region.sphere.radius;
  if (rows.size() >= region.nearest) {
    reach = std::sqrt(keep_nearest(rows, std::span(hits.distances).first(hits.count),
                                   region.nearest, [this](Row row) { return entities_[row]; }));
  }
  region.set_likely_radius(guess_margin * reach);
  return rows;
}

void PositionScan::find_within(const Sphere& sphere, Hits& hits) const {
  const auto& [x, y, z] = coordinates_;
  const double squared_radius = sphere.radius * sphere.radius;
  std::size_t count = 0;
  for (std::size_t first = 0; first < entities_.size(); first += scan_block_rows) {
    std::array<double, scan_block_rows> distances;
    std::uint64_t inside = 0;
    // This loop vectorises.
    for (std::uint64_t i = 0; i < scan_block_rows; ++i) {
      distances[i] = sphere.squared_distance_to({x[first + i], y[first + i], z[first + i]});
      inside |= static_cast<std::uint64_t>(distances[i] <= squared_radius) << i;
    }
    for (; inside != 0; inside &= inside - 1, ++count) {
      const auto i = static_cast<std::size_t>(std::countr_zero(inside));
      hits.rows[count] = static_cast<Row>(first + i);
      hits.distances[count] = distances[i];
    }
  }
  hits.count = count;
}

std::vector<std::array<double, 3>> positions_of(const World& world, std::span<const FieldRef> axes,
                                                std::span<const Entity> entities) {
  std::vector<std::array<double, 3>> positions(entities.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    Coordinates(world, entities, axes[axis]).with([&](auto at) {
      for (std::size_t row = 0; row < positions.size(); ++row) positions[row][axis] = at(row);
    });
  }
  return positions;
}

}  // namespace orrery::server
