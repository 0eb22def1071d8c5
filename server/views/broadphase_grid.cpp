#include "views/broadphase_grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <orrery/host/each_where.hpp>

#include "views/coordinates.hpp"

namespace orrery::server {
namespace {

/// Bits of a cell's index for each axis, by the number of axes. The grid must fit a core's cache.
constexpr std::array<std::uint32_t, 4> bits_per_axis{0, 16, 8, 6};
/// A sphere of the mean size takes at most 9 cells along an axis.
constexpr std::size_t max_cells_per_sphere = 1024;

/// Cells per unit: two to four per mean extent, or half as many in three dimensions.
double scale_for(std::size_t axis, std::size_t axes, std::span<const Sphere> spheres) {
  double mean = 0;
  for (const Sphere& sphere : spheres)
    mean += sphere.reach(axis) / static_cast<double>(spheres.size());
  if (mean == 0) return 1;
  return std::ldexp(axes < 3 ? 2.0 : 1.0, -std::ilogb(std::clamp(mean, 1e-100, 1e100)));
}

/// The low bits of the nearest integer, if below 2^51. Adding the constant rounds off the fraction.
std::uint32_t cell_of(double scaled) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(scaled + 0x1.8p52));
}

}  // namespace

void BroadphaseGrid::assign(std::span<const FieldRef> axes, std::span<const Sphere> spheres) {
  axes_.assign(axes.begin(), axes.end());
  axis_bits_ = bits_per_axis.at(axes.size());
  axis_mask_ = (1U << axis_bits_) - 1;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    scales_[axis] = scale_for(axis, axes.size(), spheres);
  cells_.assign(std::size_t{1} << axis_bits_ * axes.size(), 0);
  occupied_.assign(cells_.size() / 64, 0);
  overlaps_.clear();
  lists_.clear();
  for (std::uint32_t sphere = 0; sphere < spheres.size(); ++sphere) {
    std::array<CellRange, 3> ranges;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      ranges[axis] =
          cell_range(spheres[sphere].center[axis], spheres[sphere].reach(axis), scales_[axis]);
    }
    // The margin covers the rounding of squared distances.
    const double radius = spheres[sphere].radius;
    mark(sphere, 0, std::span(ranges).first(axes.size()), radius * radius * (1 + 1e-9) + 1e-300);
    if (overlaps_.size() > cells_.size() + max_cells_per_sphere * spheres.size()) {
      std::ranges::fill(occupied_, ~std::uint64_t{0});
      return;
    }
  }
  make_lists();
}

// A counting sort. A cell first holds its count, and then its list's start.
void BroadphaseGrid::make_lists() {
  for (const Overlap overlap : overlaps_) ++cells_[overlap.cell];
  std::uint32_t size = 0;
  for (std::size_t word = 0; word < occupied_.size(); ++word) {
    for (std::uint64_t bits = occupied_[word]; bits != 0; bits &= bits - 1) {
      const std::uint32_t count = std::exchange(cells_[64 * word + std::countr_zero(bits)], size);
      size += 1 + count;
    }
  }
  lists_.resize(size + list_block);
  for (const auto [cell, sphere] : overlaps_) {
    std::uint32_t* const list = &lists_[cells_[cell]];
    list[++*list] = sphere;
  }
}

BroadphaseGrid::CellRange BroadphaseGrid::cell_range(double center, double radius,
                                                     double scale) const {
  // Distances are compared as rounded squares, which reach a little further than the radius, or, if
  // its square overflows, everywhere.
  const double reach = std::sqrt(radius * radius) * (1 + 1e-9) + std::abs(center) * 1e-15 + 1e-150;
  const double low = (center - reach) * scale;
  const double high = (center + reach) * scale;
  const bool exact = std::abs(low) < 0x1p50 && std::abs(high) < 0x1p50;
  if (!exact || high - low >= axis_mask_ - 1) return {0, axis_mask_ + 1};
  return {cell_of(low), cell_of(high) - cell_of(low) + 1, std::nearbyint(low) - center * scale,
          1 / scale};
}

void BroadphaseGrid::mark(std::uint32_t sphere, std::uint32_t prefix,
                          std::span<const CellRange> ranges, double slack) {
  for (std::uint32_t i = 0; i < ranges[0].count; ++i) {
    const double gap = std::max(std::abs(ranges[0].offset + i) - 0.5 - 1e-9, 0.0) * ranges[0].width;
    if (gap * gap > slack) continue;
    const std::uint32_t cell = prefix << axis_bits_ | ((ranges[0].first + i) & axis_mask_);
    if (ranges.size() > 1) {
      mark(sphere, cell, ranges.subspan(1), slack - gap * gap);
    } else {
      occupied_[cell / 64] |= std::uint64_t{1} << cell % 64;
      overlaps_.push_back({cell, sphere});
    }
  }
}

void BroadphaseGrid::find(const World& world, const host::ChunkView& window,
                          Candidates& found) const {
  const std::uint32_t rows = window.size();
  std::array<std::optional<Coordinates>, 3> coordinates;
  std::array<std::uint32_t, window_rows> row_cells;
  std::fill_n(row_cells.begin(), rows, 0);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    coordinates[axis].emplace(world, window, axes_[axis]).with([&](auto at) {
      const auto extend = [bits = axis_bits_, mask = axis_mask_, scale = scales_[axis]](
                              std::uint32_t prefix, double x) {
        return prefix << bits | (cell_of(x * scale) & mask);
      };
      for (std::size_t row = 0, end = rows; row < end; ++row)
        row_cells[row] = extend(row_cells[row], at(row));
    });
  }

  // This loop touches only cached memory, so it also prefetches what is needed next: the rows' ids,
  // and the coordinates of the next window.
  const std::uint64_t* const occupied = occupied_.data();
  const Entity* const entities = window.entities().data();
  const bool more = rows <= window.rows_after();
  std::size_t count = 0;
  for (std::uint32_t first = 0; first < rows; first += 64) {
    const std::uint32_t block_rows = std::min(64U, rows - first);
    for (std::uint32_t row = first; row < first + block_rows; row += 8) {
      __builtin_prefetch(entities + row);
      for (std::size_t axis = 0; more && row % 16 == 0 && axis < axes_.size(); ++axis)
        coordinates[axis]->prefetch(rows + row);
    }
    const std::uint32_t* const at = row_cells.data() + first;
    host::each_where(
        block_rows, [&](std::uint32_t i) { return occupied[at[i] / 64] >> at[i] % 64 & 1; },
        [&](std::uint32_t i) { found.rows[count++] = first + i; });
  }
  for (std::size_t i = 0; i < count; ++i) found.lists[i] = cells_[row_cells[found.rows[i]]];
  found.count = count;
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    double* const out = found.coordinates[axis].data();
    if (!coordinates[axis]) {
      std::fill_n(out, count, 0);
      continue;
    }
    coordinates[axis]->with([&](auto at) {
      for (std::size_t i = 0; i < count; ++i) out[i] = at(found.rows[i]);
    });
  }
}

}  // namespace orrery::server
