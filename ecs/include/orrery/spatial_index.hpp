#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "orrery/entity.hpp"
#include "orrery/math.hpp"

namespace orrery {
namespace detail {

template <class Vec>
concept FloatVector = std::same_as<Vec, Vec2> || std::same_as<Vec, Vec3>;
template <class Vec>
concept DoubleVector =
    std::same_as<Vec, std::array<double, 2>> || std::same_as<Vec, std::array<double, 3>>;
template <class Vec>
using RealOf = std::conditional_t<FloatVector<Vec>, float, double>;

/// Where a grid of square cells lies. Its scale is 0 if it has no extent.
struct GridPlacement {
  std::array<double, 3> low{};
  double scale = 0;
  double last_cell = 0;
};

}  // namespace detail

/// What a search of a SpatialIndex found.
template <class Vec>
struct Neighbor {
  Entity entity;
  Vec position;
  detail::RealOf<Vec> distance_squared = 0;

  friend bool operator==(const Neighbor&, const Neighbor&) = default;
};

/// Finds entities by position, in the plane (Vec2) or in space (Vec3). With a std::array of two or
/// three doubles, it works in doubles throughout.
///
/// An entity is within a radius when `distance_squared(position, center) <= radius * radius`. The
/// radius may be infinite. A search finds nothing if the radius is negative or NaN, or the centre
/// is not finite. Any number of threads may search at once.
template <class Vec>
class SpatialIndex {
  static_assert(detail::FloatVector<Vec> || detail::DoubleVector<Vec>,
                "a SpatialIndex holds Vec2, Vec3, or a std::array of two or three doubles");

 public:
  using Real = detail::RealOf<Vec>;

  /// An entity and its position, as given to `assign`.
  struct Point {
    Entity entity;
    Vec position;
  };

  /// Replaces the contents, leaving out positions that are not finite. It allocates only when given
  /// more points than ever before.
  void assign(std::span<const Point> points);

  [[nodiscard]] std::size_t size() const { return points_.size(); }

  /// Calls `visit(neighbor)` for each point within `radius`. The order depends only on the assigned
  /// points.
  template <std::invocable<const Neighbor<Vec>&> Visit>
  void each_within(Vec center, Real radius, Visit visit) const {
    const auto visit_all = [&](const Neighbor<Vec>& neighbor) {
      visit(neighbor);
      return true;
    };
    find_within(center, radius, Callback(visit_all));
  }

  /// Whether `test` holds for every neighbour within `radius`. It stops at the first that fails.
  template <std::predicate<const Neighbor<Vec>&> Test>
  bool all_within(Vec center, Real radius, Test test) const {
    return find_within(center, radius, Callback(test));
  }

  /// Returns the nearest point within `radius` that `accept` allows. A tie goes to the lower entity
  /// id.
  template <std::predicate<const Neighbor<Vec>&> Accept = bool(*)(const Neighbor<Vec>&)>
  [[nodiscard]] std::optional<Neighbor<Vec>> nearest(Vec center, Real radius,
                                                     Accept accept = accept_all) const {
    Neighbor<Vec> found;
    if (find_nearest(center, radius, {&found, 1}, Callback(accept)) == 0) return std::nullopt;
    return found;
  }

  /// Fills `out` with the nearest points, nearest first, and returns the part that was filled.
  template <std::predicate<const Neighbor<Vec>&> Accept = bool(*)(const Neighbor<Vec>&)>
  [[nodiscard]] std::span<Neighbor<Vec>> nearest(Vec center, Real radius,
                                                 std::span<Neighbor<Vec>> out,
                                                 Accept accept = accept_all) const {
    return out.first(find_nearest(center, radius, out, Callback(accept)));
  }

 private:
  /// A type-erased reference to a callable, so that the searches are compiled only once.
  struct Callback {
    template <class Function>
    explicit Callback(const Function& function)
        : context(static_cast<const void*>(&function)),
          call([](const void* erased, const Neighbor<Vec>& neighbor) -> bool {
            return (*static_cast<const Function*>(erased))(neighbor);
          }) {}

    const void* context;
    bool (*call)(const void*, const Neighbor<Vec>&);
  };

  /// The bounding box of a range of points.
  struct Node {
    Vec low;
    Vec high;
    Entity lowest_id;
    /// A leaf's first point, or else the first of the node's two children, which are adjacent.
    std::uint32_t first = 0;
    std::uint32_t points = 0;  ///< 0 unless the node is a leaf.
  };

  class Builder;
  class RadiusSearch;
  class NearestSearch;

  static bool accept_all(const Neighbor<Vec>& /*neighbor*/) { return true; }
  bool find_within(Vec center, Real radius, Callback visit) const;
  [[nodiscard]] std::size_t find_nearest(Vec center, Real radius, std::span<Neighbor<Vec>> out,
                                         Callback accept) const;

  std::vector<Point> points_;
  std::vector<Node> nodes_;
  /// The grid that the points are sorted by, and where each of its cells starts among them.
  detail::GridPlacement grid_;
  std::vector<std::uint32_t> cell_starts_;
  // Scratch space for sorting, kept from one `assign` to the next.
  std::vector<Point> unsorted_;
  std::vector<std::uint16_t> unsorted_keys_;
  std::vector<std::uint32_t> fine_cell_starts_;
};

extern template class SpatialIndex<Vec2>;
extern template class SpatialIndex<Vec3>;
extern template class SpatialIndex<std::array<double, 2>>;
extern template class SpatialIndex<std::array<double, 3>>;

}  // namespace orrery
