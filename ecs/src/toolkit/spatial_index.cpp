// The index is a tree of bounding boxes over points sorted along a Z-order curve, which one
// counting sort builds in linear time. The curve runs through a grid laid over the points' own
// bounds, with about a cell for each point. A crowded cell gets a finer grid over its own points,
// so a far outlier costs one more sort, and no search ever scans a crowd. Each box knows its lowest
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
struct Rank {
  float distance_squared;
  Entity entity;

  friend bool operator<(Rank a, Rank b) {
    return a.distance_squared < b.distance_squared ||
           (a.distance_squared == b.distance_squared && a.entity < b.entity);
  }
};

}  // namespace detail

namespace {

using detail::Rank;

constexpr std::uint32_t leaf_points = 24;
/// Of a cell's place on the curve. With more, the counts would not stay in the cache.
constexpr int most_curve_bits = 16;

template <class Vec>
constexpr int axes = sizeof(Vec) / sizeof(float);

/// How many bits number the cells along one axis of a grid for this many points.
template <class Vec>
int cell_bits(std::uint32_t points) {
  return std::min(static_cast<int>(std::bit_width(points)), most_curve_bits) / axes<Vec>;
}

bool finite(Vec2 v) { return std::isfinite(v.x) && std::isfinite(v.y); }
bool finite(Vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

float lesser(float a, float b) { return a < b ? a : b; }
Vec2 lesser(Vec2 a, Vec2 b) { return {lesser(a.x, b.x), lesser(a.y, b.y)}; }
Vec3 lesser(Vec3 a, Vec3 b) { return {lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)}; }

float greater(float a, float b) { return a > b ? a : b; }
Vec2 greater(Vec2 a, Vec2 b) { return {greater(a.x, b.x), greater(a.y, b.y)}; }
Vec3 greater(Vec3 a, Vec3 b) { return {greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)}; }

// In doubles, where the gap between any two floats fits.
double gap(float low, float high) { return static_cast<double>(high) - low; }
double longest_side(Vec2 low, Vec2 high) {
  return std::max(gap(low.x, high.x), gap(low.y, high.y));
}
double longest_side(Vec3 low, Vec3 high) {
  return std::max({gap(low.x, high.x), gap(low.y, high.y), gap(low.z, high.z)});
}

std::uint32_t cell(float value, float low, double scale) {
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(gap(low, value) * scale));
}

std::uint32_t curve_place(Vec2 v, Vec2 low, double scale) {
  const auto spread = [](std::uint32_t bits) {
    bits = (bits | bits << 4) & 0x0F0F;
    bits = (bits | bits << 2) & 0x3333;
    return (bits | bits << 1) & 0x5555;
  };
  return spread(cell(v.x, low.x, scale)) | spread(cell(v.y, low.y, scale)) << 1;
}

std::uint32_t curve_place(Vec3 v, Vec3 low, double scale) {
  const auto spread = [](std::uint32_t bits) {
    bits = (bits | bits << 8) & 0x100F;
    bits = (bits | bits << 4) & 0x10C3;
    return (bits | bits << 2) & 0x1249;
  };
  return spread(cell(v.x, low.x, scale)) | spread(cell(v.y, low.y, scale)) << 1 |
         spread(cell(v.z, low.z, scale)) << 2;
}

template <class Vec>
bool ranks_before(const Neighbor<Vec>& a, const Neighbor<Vec>& b) {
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
    const double side = longest_side(box.low, box.high);
    if (side == 0) {
      // All on one spot, so any cut is as good as another.
      for (std::uint64_t i = 0; i < count; ++i) {
        keys[i] = static_cast<std::uint16_t>(i * cells / count);
      }
      return cells;
    }
    const double scale = (std::ldexp(1.0, bits) - 0.5) / side;
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = static_cast<std::uint16_t>(curve_place(points[i].position, box.low, scale));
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
  Search(const SpatialIndex& index, Vec center, float radius, Callback callback)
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
  /// No point in the box ranks before this, rounding included: each step of it is monotonic.
  [[nodiscard]] Rank best_case(const Node& box) const {
    return {distance_squared(lesser(greater(center_, box.low), box.high), center_), box.lowest_id};
  }

  template <class Visit>
  void each_inside_limit(const Node& leaf, Visit visit) const {
    for (std::uint32_t i = leaf.begin; i < leaf.end; ++i) {
      const Point& point = points_[i];
      const float squared = distance_squared(point.position, center_);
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
void SpatialIndex<Vec>::find_within(Vec center, float radius, Callback visit) const {
  Search(*this, center, radius, visit).visit_all();
}

template <class Vec>
std::size_t SpatialIndex<Vec>::find_nearest(Vec center, float radius, std::span<Neighbor<Vec>> room,
                                            Callback accept) const {
  return Search(*this, center, radius, accept).keep_nearest(room);
}

template class SpatialIndex<Vec2>;
template class SpatialIndex<Vec3>;

}  // namespace orrery
