// A grid that lists, for each cell, the spheres that overlap it, and so rules out most entities at
// the cost of a few instructions each. It wraps around, and needs no bounds: a far position may
// share a cell with a near one, and is then ruled out by its distance.
#pragma once

#include <array>
#include <cstdint>
#include <orrery/host/chunk_view.hpp>
#include <span>
#include <vector>

#include "views/view.hpp"
#include "views/windows.hpp"

namespace orrery::server {

class BroadphaseGrid {
 public:
  /// The rows of a window that may lie within some sphere.
  struct Candidates {
    std::size_t count = 0;
    std::array<std::uint32_t, window_rows> rows;
    /// The first link of each candidate's cell.
    std::array<std::uint32_t, window_rows> links;
    /// The candidates' coordinates, by axis. Unused axes are zero.
    std::array<std::array<double, window_rows>, 3> coordinates;
  };

  /// A node in a cell's linked list of spheres. `next` is 0 at the end.
  struct Link {
    std::uint32_t sphere;
    std::uint32_t next;
  };

  void assign(std::span<const FieldRef> axes, std::span<const Sphere> spheres);
  /// False if the spheres are too unlike in size to list. Every row is then a candidate.
  [[nodiscard]] bool lists_spheres() const { return !links_.empty(); }
  [[nodiscard]] std::span<const Link> links() const { return links_; }

  /// Finds the window's candidates. Every row of the window must have the axes.
  void find(const World& world, const host::ChunkView& window, Candidates& found) const;

 private:
  /// A range of cells along one axis, which may wrap around.
  struct CellRange {
    std::uint32_t first = 0;
    std::uint32_t count = 1;
  };

  [[nodiscard]] CellRange cell_range(double center, double radius, double scale) const;
  void mark(std::uint32_t sphere, std::uint32_t prefix, std::span<const CellRange> ranges);

  std::vector<FieldRef> axes_;
  std::uint32_t axis_bits_ = 0;
  std::uint32_t axis_mask_ = 0;
  std::array<double, 3> scales_{};
  /// The index of each cell's first link.
  std::vector<std::uint32_t> cells_;
  /// A bit for each cell, set if any sphere overlaps it.
  std::vector<std::uint64_t> occupied_;
  std::vector<Link> links_;
};

}  // namespace orrery::server
