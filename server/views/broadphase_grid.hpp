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
    /// Where the list of each candidate's cell starts.
    std::array<std::uint32_t, window_rows> lists;
    /// The candidates' coordinates, by axis. Unused axes are zero.
    std::array<std::array<double, window_rows>, 3> coordinates;
  };

  /// A list may be read in blocks of this many spheres, and so past its end.
  static constexpr std::uint32_t list_block = 4;

  void assign(std::span<const FieldRef> axes, std::span<const Sphere> spheres);
  /// False if the spheres are too unlike in size to list. Every row is then a candidate.
  [[nodiscard]] bool lists_spheres() const { return !lists_.empty(); }
  /// These take one of Candidates::lists.
  [[nodiscard]] std::uint32_t list_size(std::uint32_t list) const { return lists_[list]; }
  [[nodiscard]] const std::uint32_t* list_spheres(std::uint32_t list) const {
    return &lists_[list + 1];
  }

  /// Finds the window's candidates. Every row of the window must have the axes.
  void find(const World& world, const host::ChunkView& window, Candidates& found) const;

 private:
  /// A range of cells along one axis, which may wrap around.
  struct CellRange {
    std::uint32_t first = 0;
    std::uint32_t count = 1;
    /// From the sphere's centre to the first cell's, in cells.
    double offset = 0;
    /// A cell's width, or 0 if the range goes all the way round.
    double width = 0;
  };
  struct Overlap {
    std::uint32_t cell;
    std::uint32_t sphere;
  };

  [[nodiscard]] CellRange cell_range(double center, double radius, double scale) const;
  /// Notes the cells of the ranges whose squared distance from the centre is at most `slack`.
  void mark(std::uint32_t sphere, std::uint32_t prefix, std::span<const CellRange> ranges,
            double slack);
  void make_lists();

  std::vector<FieldRef> axes_;
  std::uint32_t axis_bits_ = 0;
  std::uint32_t axis_mask_ = 0;
  std::array<double, 3> scales_{};
  /// Where each occupied cell's list starts.
  std::vector<std::uint32_t> cells_;
  /// A bit for each cell, set if any sphere overlaps it.
  std::vector<std::uint64_t> occupied_;
  std::vector<Overlap> overlaps_;
  /// Each list is its length, and then its spheres.
  std::vector<std::uint32_t> lists_;
};

}  // namespace orrery::server
