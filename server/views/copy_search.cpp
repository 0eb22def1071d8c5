#include "views/copy_search.hpp"

#include <algorithm>
#include <variant>

#include "views/copied_rows.hpp"
#include "views/sharded_index.hpp"

namespace orrery::server {
namespace {

/// Building an index costs about as much as this many passes.
constexpr std::size_t max_scanning_searches = 16;

std::vector<RowRun> in_order(std::vector<RowRun> rows) {
  std::ranges::sort(rows, {}, [](RowRun row) { return std::pair(row.segment, row.first); });
  std::vector<RowRun> runs;
  for (const RowRun row : rows) append_row(runs, row);
  return runs;
}

/// Reads some rows of an axis, which is of floats or of doubles.
void read_axis(const TableCopy::Segment& segment, const FieldRef& axis, std::size_t first,
               std::span<double> to) {
  const TableCopy::Part& part = *segment.find(*axis.type);
  const std::vector<FieldRef>& fields = part.named->fields;
  const void* const cells = part.cells[std::ranges::find(fields, axis) - fields.begin()];
  if (axis.field().type() == FieldType::f32) {
    std::copy_n(static_cast<const float*>(cells) + first, to.size(), to.begin());
  } else {
    std::copy_n(static_cast<const double*>(cells) + first, to.size(), to.begin());
  }
}

}  // namespace

struct CopySearch::Index {
  RowFinder rows;
  std::variant<ShardedIndex<2>, ShardedIndex<3>> points{};
};

CopySearch::CopySearch(std::shared_ptr<const TableCopy> copy, std::vector<FieldRef> axes,
                       std::size_t searches)
    : copy_(std::move(copy)),
      axes_(std::move(axes)),
      uses_index_(searches > max_scanning_searches) {}

CopySearch::~CopySearch() = default;

std::vector<RowRun> CopySearch::find(const Region& region, const Sphere& sphere) const {
  if (uses_index_) return look_up(region, sphere);
  return region.nearest == 0 ? scan_within(sphere) : scan_nearest(region, sphere);
}

template <class Visit>
void CopySearch::each_point(Visit visit) const {
  std::array<std::array<double, window_rows>, 3> at{};
  for (const RowRun run : copy_->all_rows()) {
    const TableCopy::Segment& segment = copy_->segments()[run.segment];
    for (std::uint32_t first = 0; first < run.count; first += window_rows) {
      const std::uint32_t rows = std::min(window_rows, run.count - first);
      for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        read_axis(segment, axes_[axis], first, std::span(at[axis]).first(rows));
      }
      for (std::uint32_t i = 0; i < rows; ++i) {
        visit(segment.entities[first + i], RowRun{run.segment, first + i},
              std::array{at[0][i], at[1][i], at[2][i]});
      }
    }
  }
}

std::vector<RowRun> CopySearch::scan_within(const Sphere& sphere) const {
  std::vector<RowRun> runs;
  each_point([&](Entity /*entity*/, RowRun row, const std::array<double, 3>& at) {
    if (sphere.holds(at) && is_finite(at)) append_row(runs, row);
  });
  return runs;
}

std::vector<RowRun> CopySearch::scan_nearest(const Region& region, const Sphere& sphere) const {
  using Rank = std::pair<double, Entity>;
  struct Found {
    Rank rank;
    RowRun row;
  };
  std::vector<Found> found;
  Rank worst{sphere.radius * sphere.radius, Entity(UINT64_MAX)};
  const auto keep_nearest = [&] {
    std::ranges::nth_element(found, found.begin() + region.nearest - 1, {}, &Found::rank);
    found.resize(region.nearest);
    worst = found.back().rank;
  };
  each_point([&](Entity entity, RowRun row, const std::array<double, 3>& at) {
    const Rank rank{sphere.squared_distance_to(at), entity};
    if (!(rank <= worst) || !is_finite(at)) return;
    found.push_back({rank, row});
    if (found.size() == 2 * std::size_t{region.nearest} + 64) keep_nearest();
  });
  if (found.size() >= region.nearest) keep_nearest();
  region.learn(std::sqrt(worst.first), found.size());
  std::vector<RowRun> rows(found.size());
  std::ranges::transform(found, rows.begin(), &Found::row);
  return in_order(std::move(rows));
}

template <std::size_t N>
void CopySearch::fill(Index& index) const {
  std::vector<typename ShardedIndex<N>::Point> points;
  each_point([&](Entity entity, RowRun /*row*/, const std::array<double, 3>& at) {
    std::copy_n(at.begin(), N, points.emplace_back().position.begin());
    points.back().entity = entity;
  });
  index.points.emplace<ShardedIndex<N>>().assign(points);
}

std::vector<RowRun> CopySearch::look_up(const Region& region, const Sphere& sphere) const {
  {
    const std::lock_guard lock(mutex_);
    if (!index_) {
      auto index = std::make_unique<Index>(Index{RowFinder(*copy_)});
      axes_.size() < 3 ? fill<2>(*index) : fill<3>(*index);
      index_ = std::move(index);
    }
  }
  const Neighbors found = std::visit(
      [&](const auto& points) { return points.find(sphere, region.nearest); }, index_->points);
  region.learn(found.reach, found.entities.size());
  std::vector<RowRun> rows;
  rows.reserve(found.entities.size());
  for (const Entity entity : found.entities) {
    if (const std::optional<RowRun> row = index_->rows.find(entity)) rows.push_back(*row);
  }
  return in_order(std::move(rows));
}

}  // namespace orrery::server
