// The index is a tree of bounding boxes over points sorted along a Z-order curve, which one
// counting sort builds in linear time. The curve runs through a grid laid over the bulk of the
// points, with about a cell for each, and far outliers go in the cells at its edge. A crowded cell
// gets a finer grid over its own points, so no search ever scans a crowd. Each box knows its lowest
// id, which settles ties without opening it.

#include "orrery/spatial_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

namespace orrery {
namespace detail {

/// Nearer first, then by id.
template <class Real>
struct Rank {
  Real distance_squared;
  Entity entity;

  friend bool operator<(Rank a, Rank b) {
    return a.distance_squared < b.distance_squared ||
           (a.distance_squared == b.distance_squared && a.entity < b.entity);
  }
};

}  // namespace detail

namespace {

constexpr std::uint32_t leaf_points = 24;
/// Of a cell's place on the curve. With more, the counts would not stay in the cache.
constexpr int most_curve_bits = 16;

template <class Vec>
constexpr int axes = sizeof(Vec) / sizeof(detail::RealOf<Vec>);

template <class Vec>
auto coordinates(const Vec& v) {
  return std::bit_cast<std::array<detail::RealOf<Vec>, axes<Vec>>>(v);
}

/// How many bits number the cells along one axis of a grid for this many points.
template <class Vec>
int cell_bits(std::uint32_t points) {
  return std::min(static_cast<int>(std::bit_width(points)), most_curve_bits) / axes<Vec>;
}

template <class Vec>
bool finite(const Vec& v) {
  return std::ranges::all_of(coordinates(v), [](auto value) { return std::isfinite(value); });
}

template <class Vec, class Pick>
Vec by_axis(const Vec& a, const Vec& b, Pick pick) {
  auto result = coordinates(a);
  for (int i = 0; i < axes<Vec>; ++i) result[i] = pick(result[i], coordinates(b)[i]);
  return std::bit_cast<Vec>(result);
}
template <class Vec>
Vec lesser(const Vec& a, const Vec& b) {
  return by_axis(a, b, [](auto x, auto y) { return x < y ? x : y; });
}
template <class Vec>
Vec greater(const Vec& a, const Vec& b) {
  return by_axis(a, b, [](auto x, auto y) { return x > y ? x : y; });
}

/// For floats, it has the bits of `distance_squared`.
template <class Vec>
detail::RealOf<Vec> squared_gap(const Vec& a, const Vec& b) {
  const auto squares = coordinates(by_axis(a, b, [](auto x, auto y) { return (x - y) * (x - y); }));
  return std::accumulate(squares.begin() + 1, squares.end(), squares[0]);
}

/// Square cells over a box, with what lies outside it in the cells at the edge. It works on halves
/// of doubles, between any two of which the gap fits.
template <class Vec>
class Grid {
 public:
  Grid(const Vec& low, const Vec& high) {
    for (int i = 0; i < axes<Vec>; ++i) {
      low_[i] = half(low, i);
      high_[i] = half(high, i);
    }
  }

  /// Whether the box is too small to divide.
  [[nodiscard]] bool is_a_spot() const { return side() < 1e-300; }

  /// Cuts the box down to what lies within half a side of `core`.
  void keep_around(const Grid& core) {
    for (int i = 0; i < axes<Vec>; ++i) {
      low_[i] = std::max(low_[i], core.low_[i] - core.side() / 2);
      high_[i] = std::min(high_[i], core.high_[i] + core.side() / 2);
    }
  }

  void divide(int bits) {
    last_ = std::ldexp(1.0, bits) - 0.5;
    scale_ = last_ / side();
  }

  [[nodiscard]] std::uint32_t place_on_curve(const Vec& v) const {
    std::uint32_t place = 0;
    for (int i = 0; i < axes<Vec>; ++i) {
      const double cell = std::clamp((half(v, i) - low_[i]) * scale_, 0.0, last_);
      place |= spread(static_cast<std::uint32_t>(static_cast<std::int32_t>(cell))) << i;
    }
    return place;
  }

 private:
  static double half(const Vec& v, int axis) { return 0.5 * coordinates(v)[axis]; }

  /// Leaves room between the bits for those of the other axes.
  static std::uint32_t spread(std::uint32_t bits) {
    if constexpr (axes<Vec> == 2) {
      bits = (bits | bits << 4) & 0x0F0F;
      bits = (bits | bits << 2) & 0x3333;
      return (bits | bits << 1) & 0x5555;
    } else {
      bits = (bits | bits << 8) & 0x100F;
      bits = (bits | bits << 4) & 0x10C3;
      return (bits | bits << 2) & 0x1249;
    }
  }

  [[nodiscard]] double side() const {
    double longest = 0;
    for (int i = 0; i < axes<Vec>; ++i) longest = std::max(longest, high_[i] - low_[i]);
    return longest;
  }

  std::array<double, axes<Vec>> low_;
  std::array<double, axes<Vec>> high_;
  double last_ = 0;
  double scale_ = 0;
};

/// The box of an even sample of the points, less the sample's extremes on each axis.
template <class Vec, class Point>
Grid<Vec> core_of(std::span<const Point> points) {
  constexpr std::size_t extremes = 4;
  std::array<detail::RealOf<Vec>, 64> sample;
  auto low = coordinates(Vec{});
  auto high = low;
  for (int axis = 0; axis < axes<Vec>; ++axis) {
    for (std::size_t i = 0; i < sample.size(); ++i) {
      sample[i] = coordinates(points[i * points.size() / sample.size()].position)[axis];
    }
    std::ranges::sort(sample);
    low[axis] = sample[extremes];
    high[axis] = sample[sample.size() - 1 - extremes];
  }
  return {std::bit_cast<Vec>(low), std::bit_cast<Vec>(high)};
}

template <class Vec>
bool ranks_before(const Neighbor<Vec>& a, const Neighbor<Vec>& b) {
  using Rank = detail::Rank<detail::RealOf<Vec>>;
  return Rank{a.distance_squared, a.entity} < Rank{b.distance_squared, b.entity};
}

}  // namespace

template <class Vec>
class SpatialIndex<Vec>::Builder {
 public:
  explicit Builder(SpatialIndex& index) : index_(index) {}

  void build(std::span<const Point> points) {
    const auto count = static_cast<std::uint32_t>(points.size());
    index_.points_.resize(count);
    index_.keys_.resize(count);
    index_.unsorted_keys_.resize(count);
    if (count == 0) return;
    sort_along_curve(points, 0);
    add_tree(0, count);
  }

 private:
  /// Appends the tree over a run of points that are sorted by their keys.
  void add_tree(std::uint32_t begin, std::uint32_t end) {
    std::vector<Node>& nodes = index_.nodes_;
    const std::span<const Point> points(index_.points_.data() + begin, end - begin);
    if (points.size() <= leaf_points) return nodes.push_back(box_around(points, begin));

    if (differing_bits(begin, end) == 0) {
      index_.unsorted_.assign(points.begin(), points.end());
      sort_along_curve(index_.unsorted_, begin);
    }
    const std::uint32_t middle = split(begin, end);
    const std::size_t self = nodes.size();
    nodes.emplace_back();
    add_tree(begin, middle);
    const auto second_child = static_cast<std::uint32_t>(nodes.size());
    add_tree(middle, end);

    const Node& a = nodes[self + 1];
    const Node& b = nodes[second_child];
    nodes[self] = {.low = lesser(a.low, b.low),
                   .high = greater(a.high, b.high),
                   .lowest_id = std::min(a.lowest_id, b.lowest_id),
                   .begin = begin,
                   .end = end,
                   .second_child = second_child};
  }

  [[nodiscard]] static Node box_around(std::span<const Point> points, std::uint32_t begin) {
    Node box{points[0].position, points[0].position, points[0].entity, begin,
             begin + static_cast<std::uint32_t>(points.size())};
    for (const Point& point : points) {
      box.low = lesser(box.low, point.position);
      box.high = greater(box.high, point.position);
      box.lowest_id = Entity(std::min(box.lowest_id.id(), point.entity.id()));
    }
    return box;
  }

  [[nodiscard]] std::uint32_t differing_bits(std::uint32_t begin, std::uint32_t end) const {
    return index_.keys_[begin] ^ index_.keys_[end - 1];
  }

  /// Where the highest bit in which the run's keys differ turns from 0 to 1.
  [[nodiscard]] std::uint32_t split(std::uint32_t begin, std::uint32_t end) const {
    const std::uint32_t bit = std::bit_floor(differing_bits(begin, end));
    const std::uint16_t* keys = index_.keys_.data();
    // A binary search that selects instead of branching: its outcomes cannot be predicted.
    std::uint32_t last_clear = begin;
    for (std::uint32_t left = end - begin; left > 1; left -= left / 2) {
      last_clear += (keys[last_clear + left / 2] & bit) == 0 ? left / 2 : 0;
    }
    return last_clear + 1;
  }

  /// Gives each point its cell's place on the curve, and returns the number of cells. Of more
  /// points than fit a leaf, at least two get different keys.
  static std::uint32_t find_keys(std::span<const Point> points, std::uint16_t* keys) {
    const auto count = static_cast<std::uint32_t>(points.size());
    const int bits = cell_bits<Vec>(count);
    const std::uint32_t cells = 1U << bits * axes<Vec>;
    const Node box = box_around(points, 0);
    Grid<Vec> grid(box.low, box.high);
    if (grid.is_a_spot()) {
      // All on one spot, so any cut is as good as another.
      for (std::uint64_t i = 0; i < count; ++i) {
        keys[i] = static_cast<std::uint16_t>(i * cells / count);
      }
      return cells;
    }
    if (count >= 1024) {
      const Grid<Vec> core = core_of<Vec>(points);
      if (!core.is_a_spot()) grid.keep_around(core);
    }
    grid.divide(bits);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = static_cast<std::uint16_t>(grid.place_on_curve(points[i].position));
    }
    return cells;
  }

  /// Puts the points and their keys into the index in order, from `begin` on.
  void sort_along_curve(std::span<const Point> points, std::uint32_t begin) {
    std::uint16_t* const keys = index_.unsorted_keys_.data();
    std::vector<std::uint32_t>& next = index_.cell_starts_;
    next.assign(find_keys(points, keys), 0);
    for (std::size_t i = 0; i < points.size(); ++i) ++next[keys[i]];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), begin);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const std::uint32_t place = next[keys[i]]++;
      index_.points_[place] = points[i];
      index_.keys_[place] = keys[i];
    }
  }

  SpatialIndex& index_;
};

template <class Vec>
class SpatialIndex<Vec>::Search {
 public:
  Search(const SpatialIndex& index, Vec center, Real radius, Callback callback)
      : points_(index.points_.data()),
        nodes_(index.nodes_.data()),
        possible_(!index.nodes_.empty() && finite(center) && radius >= 0),
        center_(center),
        callback_(callback),
        limit_{radius * radius, Entity(~std::uint64_t{0})} {}

  void visit_all() const {
    if (possible_) visit_all_under(0);
  }

  std::size_t keep_nearest(std::span<Neighbor<Vec>> room) {
    if (!possible_ || room.empty()) return 0;
    room_ = room;
    keep_nearest_under(0);
    std::sort_heap(room.data(), room.data() + kept_, ranks_before<Vec>);
    return kept_;
  }

 private:
  using Rank = detail::Rank<Real>;

  /// No point in the box ranks before this, rounding included: each step of it is monotonic.
  [[nodiscard]] Rank best_case(const Node& box) const {
    return {squared_gap(lesser(greater(center_, box.low), box.high), center_), box.lowest_id};
  }

  template <class Visit>
  void each_inside_limit(const Node& leaf, Visit visit) const {
    for (std::uint32_t i = leaf.begin; i < leaf.end; ++i) {
      const Point& point = points_[i];
      const Real squared = squared_gap(point.position, center_);
      if (limit_ < Rank{squared, point.entity}) continue;
      visit(Neighbor<Vec>{point.entity, point.position, squared});
    }
  }

  void visit_all_under(std::uint32_t at) const {
    const Node& node = nodes_[at];
    if (limit_ < best_case(node)) return;
    if (node.second_child == 0) {
      return each_inside_limit(
          node, [&](const Neighbor<Vec>& found) { callback_.call(callback_.context, found); });
    }
    visit_all_under(at + 1);
    visit_all_under(node.second_child);
  }

  void keep_nearest_under(std::uint32_t at) {
    const Node& node = nodes_[at];
    if (node.second_child == 0) {
      return each_inside_limit(node, [&](const Neighbor<Vec>& found) { keep(found); });
    }
    std::pair near{best_case(nodes_[at + 1]), at + 1};
    std::pair far{best_case(nodes_[node.second_child]), node.second_child};
    if (far.first < near.first) std::swap(near, far);
    if (!(limit_ < near.first)) keep_nearest_under(near.second);
    if (!(limit_ < far.first)) keep_nearest_under(far.second);
  }

  /// What is kept is a heap with the worst on top, which is the limit once the room is full.
  void keep(const Neighbor<Vec>& found) {
    if (!callback_.call(callback_.context, found)) return;
    Neighbor<Vec>* heap = room_.data();
    if (kept_ == room_.size()) std::pop_heap(heap, heap + kept_--, ranks_before<Vec>);
    heap[kept_++] = found;
    std::push_heap(heap, heap + kept_, ranks_before<Vec>);
    if (kept_ == room_.size()) limit_ = {heap->distance_squared, heap->entity};
  }

  const Point* points_;
  const Node* nodes_;
  bool possible_;
  Vec center_;
  Callback callback_;
  Rank limit_;
  std::span<Neighbor<Vec>> room_;
  std::size_t kept_ = 0;
};

template <class Vec>
void SpatialIndex<Vec>::assign(std::span<const Point> points) {
  nodes_.clear();
  if (points.size() > points_.capacity()) {
    // For the worst layout and a growing population. Pages that stay unused cost no memory.
    const std::size_t room = points.size() + points.size() / 2;
    nodes_.reserve(2 * room);
    unsorted_.reserve(room);
    keys_.reserve(room);
    unsorted_keys_.reserve(room);
    cell_starts_.reserve(std::min<std::size_t>(2 * room, 1 << most_curve_bits));
    points_.reserve(room);
  }
  const auto placed = [](const Point& point) { return finite(point.position); };
  if (!std::ranges::all_of(points, placed)) {
    unsorted_.clear();
    std::ranges::copy_if(points, std::back_inserter(unsorted_), placed);
    points = unsorted_;
  }
  Builder(*this).build(points);
}

template <class Vec>
void SpatialIndex<Vec>::find_within(Vec center, Real radius, Callback visit) const {
  Search(*this, center, radius, visit).visit_all();
}

template <class Vec>
std::size_t SpatialIndex<Vec>::find_nearest(Vec center, Real radius, std::span<Neighbor<Vec>> room,
                                            Callback accept) const {
  return Search(*this, center, radius, accept).keep_nearest(room);
}

template class SpatialIndex<Vec2>;
template class SpatialIndex<Vec3>;
template class SpatialIndex<std::array<double, 2>>;
template class SpatialIndex<std::array<double, 3>>;

}  // namespace orrery
