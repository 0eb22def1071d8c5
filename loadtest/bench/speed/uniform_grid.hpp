#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <orrery/spatial_index.hpp>

namespace orrery::bench {

/// The spatial index that a game would write by hand: a counting sort into square cells, row by
/// row, over a field whose size is known.
class UniformGrid {
 public:
  using Point = SpatialIndex<Vec2>::Point;

  /// The field reaches this far from the origin along each axis.
  UniformGrid(float reach, float cell_size)
      : reach_(reach), cell_size_(cell_size), side_(static_cast<int>(2 * reach / cell_size) + 1) {}

  void assign(std::span<const Point> points) {
    points_.resize(points.size());
    cells_.resize(points.size());
    starts_.assign(cell_at(0, side_) + 1, 0);
    for (std::size_t i = 0; i < points.size(); ++i) {
      cells_[i] = cell_at(along(points[i].position.x), along(points[i].position.y));
    }
    for (const std::uint32_t cell : cells_) ++starts_[cell];
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t i = 0; i < points.size(); ++i) points_[--starts_[cells_[i]]] = points[i];
  }

  template <class Visit>
  void each_within(Vec2 center, float radius, Visit visit) const {
    const int left = along(center.x - radius);
    const int right = along(center.x + radius);
    const int top = along(center.y + radius);
    for (int y = along(center.y - radius); y <= top; ++y) {
      for (const Point& point : row(left, right, y)) {
        if (distance_squared(point.position, center) <= radius * radius) visit(point);
      }
    }
  }

  /// Searches ring after ring of cells. A tie goes to the lower id.
  [[nodiscard]] Entity nearest(Vec2 center, Entity except) const {
    Entity best;
    float best_squared = std::numeric_limits<float>::infinity();
    const auto scan = [&](int left, int right, int y) {
      if (y < 0 || y >= side_ || right < 0 || left >= side_) return;
      for (const Point& point : row(std::max(left, 0), std::min(right, side_ - 1), y)) {
        const float squared = distance_squared(point.position, center);
        if (squared > best_squared || point.entity == except) continue;
        if (squared == best_squared && point.entity.id() > best.id()) continue;
        best = point.entity;
        best_squared = squared;
      }
    };
    const int x = along(center.x);
    const int y = along(center.y);
    for (int dy = -1; dy <= 1; ++dy) scan(x - 1, x + 1, y + dy);
    for (int ring = 2; ring <= side_; ++ring) {
      const float searched = 0.999F * static_cast<float>(ring - 1) * cell_size_;
      if (best_squared < searched * searched) break;
      scan(x - ring, x + ring, y - ring);
      scan(x - ring, x + ring, y + ring);
      for (int dy = 1 - ring; dy < ring; ++dy) {
        scan(x - ring, x - ring, y + dy);
        scan(x + ring, x + ring, y + dy);
      }
    }
    return best;
  }

 private:
  [[nodiscard]] int along(float coordinate) const {
    return std::clamp(static_cast<int>((coordinate + reach_) * per_metre_), 0, side_ - 1);
  }
  [[nodiscard]] std::uint32_t cell_at(int x, int y) const {
    return static_cast<std::uint32_t>(y * side_ + x);
  }
  [[nodiscard]] std::span<const Point> row(int left, int right, int y) const {
    return {points_.data() + starts_[cell_at(left, y)],
            points_.data() + starts_[cell_at(right + 1, y)]};
  }

  float reach_;
  float cell_size_;
  float per_metre_ = 1 / cell_size_;
  int side_;
  std::vector<Point> points_;
  std::vector<std::uint32_t> cells_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace orrery::bench
