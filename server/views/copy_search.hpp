#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "views/table_copy.hpp"
#include "views/view.hpp"

namespace orrery::server {

/// Finds the rows of regions in a copy, on any number of threads. A few searches each pass over all
/// the rows, and more share an index, which the first of them builds.
class CopySearch {
 public:
  /// All of the copy's rows have the axes, which are batched.
  CopySearch(std::shared_ptr<const TableCopy> copy, std::vector<FieldRef> axes,
             std::size_t searches);
  ~CopySearch();

  /// Returns the region's rows in the copy's order. `sphere` is where the region was.
  [[nodiscard]] std::vector<RowRun> find(const Region& region, const Sphere& sphere) const;

 private:
  struct Index;

  /// Calls `visit(entity, row, position)` for every row.
  template <class Visit>
  void each_point(Visit visit) const;
  [[nodiscard]] std::vector<RowRun> scan_within(const Sphere& sphere) const;
  [[nodiscard]] std::vector<RowRun> scan_nearest(const Region& region, const Sphere& sphere) const;
  [[nodiscard]] std::vector<RowRun> look_up(const Region& region, const Sphere& sphere) const;
  template <std::size_t N>
  void fill(Index& index) const;

  std::shared_ptr<const TableCopy> copy_;
  std::vector<FieldRef> axes_;
  bool uses_index_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Index> index_;
};

}  // namespace orrery::server
