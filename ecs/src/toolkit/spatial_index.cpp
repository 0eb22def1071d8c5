// The index is a tree of bounding boxes over points sorted along a Z-order curve, which a radix
// sort builds in linear time. The curve runs through a grid laid over the points' own bounds. A
// crowded cell gets a finer grid over its own points, so a far outlier costs one more sort, and no
// search ever scans a crowd. Each box knows its lowest id, which settles ties without opening it.

#include "orrery/spatial_index.hpp"

#include <algorithm>
#include <array>
#include <bit>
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

constexpr std::uint32_t leaf_points = 12;

// A key is a point's place on the curve, above its position in the run being sorted.
constexpr int curve_shift = 32;
constexpr int curve_bits = 30;

template <class Vec>
constexpr int cell_bits = curve_bits / static_cast<int>(sizeof(Vec) / sizeof(float));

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
    bits = (bits | bits << 8) & 0x00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
  };
  return spread(cell(v.x, low.x, scale)) | spread(cell(v.y, low.y, scale)) << 1;
}

std::uint32_t curve_place(Vec3 v, Vec3 low, double scale) {
  const auto spread = [](std::uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000FF;
    bits = (bits | bits << 8) & 0x0300F00F;
    bits = (bits | bits << 4) & 0x030C30C3;
    return (bits | bits << 2) & 0x09249249;
  };
  return spread(cell(v.x, low.x, scale)) | spread(cell(v.y, low.y, scale)) << 1 |
         spread(cell(v.z, low.z, scale)) << 2;
}

void sort_keys(std::span<std::uint64_t> keys, std::span<std::uint64_t> spare) {
  constexpr int digit_bits = curve_bits / 3;
  constexpr std::uint32_t digits = 1 << digit_bits;
  if (keys.size() < digits / 8) return std::sort(keys.begin(), keys.end());

  const auto sort_by_digit = [](std::span<std::uint64_t> from, std::span<std::uint64_t> to,
                                int digit) {
    const int shift = curve_shift + digit * digit_bits;
    std::array<std::uint32_t, digits> next{};
    for (const std::uint64_t key : from) ++next[(key >> shift) % digits];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const std::uint64_t key : from) to[next[(key >> shift) % digits]++] = key;
  };
  sort_by_digit(keys, spare, 0);
  sort_by_digit(spare, keys, 1);
  sort_by_digit(keys, spare, 2);
  std::ranges::copy(spare, keys.begin());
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

  /// Appends the tree over a run of points that all have the same key, or are sorted by it.
  void add_tree(std::uint32_t begin, std::uint32_t end) {
    std::vector<Node>& nodes = index_.nodes_;
    if (end - begin <= leaf_points) return nodes.push_back(box_around(begin, end));

    if (differing_bits(begin, end) == 0) sort_along_curve(begin, end);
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

 private:
  [[nodiscard]] Node box_around(std::uint32_t begin, std::uint32_t end) const {
    const Point* points = index_.points_.data();
    Node box{points[begin].position, points[begin].position, points[begin].entity, begin, end};
    for (std::uint32_t i = begin + 1; i < end; ++i) {
      box.low = lesser(box.low, points[i].position);
      box.high = greater(box.high, points[i].position);
      box.lowest_id = std::min(box.lowest_id, points[i].entity);
    }
    return box;
  }

  [[nodiscard]] std::uint64_t differing_bits(std::uint32_t begin, std::uint32_t end) const {
    return (index_.keys_[begin] ^ index_.keys_[end - 1]) >> curve_shift;
  }

  /// Where the highest bit in which the run's keys differ turns from 0 to 1.
  [[nodiscard]] std::uint32_t split(std::uint32_t begin, std::uint32_t end) const {
    const std::uint64_t bit = std::bit_floor(differing_bits(begin, end)) << curve_shift;
    const std::uint64_t* keys = index_.keys_.data();
    // A binary search that selects instead of branching: its outcomes cannot be predicted.
    std::uint32_t last_clear = begin;
    for (std::uint32_t left = end - begin; left > 1; left -= left / 2) {
      last_clear += (keys[last_clear + left / 2] & bit) == 0 ? left / 2 : 0;
    }
    return last_clear + 1;
  }

  /// Afterwards the run's first and last keys differ.
  void sort_along_curve(std::uint32_t begin, std::uint32_t end) {
    const std::uint32_t count = end - begin;
    const std::span points = std::span(index_.points_).subspan(begin, count);
    const std::span keys = std::span(index_.keys_).subspan(begin, count);
    const Node box = box_around(begin, end);
    const double side = longest_side(box.low, box.high);
    if (side == 0) {
      // All on one spot, so any cut is as good as another.
      for (std::uint32_t i = 0; i < count; ++i) keys[i] = std::uint64_t{i} << curve_shift;
      return;
    }

    const double scale = ((1 << cell_bits<Vec>)-0.5) / side;
    for (std::uint32_t i = 0; i < count; ++i) {
      keys[i] = std::uint64_t{curve_place(points[i].position, box.low, scale)} << curve_shift | i;
    }
    sort_keys(keys, std::span(index_.spare_keys_).first(count));
    index_.unsorted_.assign(points.begin(), points.end());
    for (std::uint32_t i = 0; i < count; ++i) {
      points[i] = index_.unsorted_[static_cast<std::uint32_t>(keys[i])];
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
  points_.clear();
  if (points.size() > points_.capacity()) {
    // For the worst layout and a growing population. Pages that stay unused cost no memory.
    const std::size_t room = points.size() + points.size() / 2;
    nodes_.reserve(2 * room);
    unsorted_.reserve(room);
    keys_.reserve(room);
    spare_keys_.reserve(room);
    points_.reserve(room);
  }
  for (const Point& point : points) {
    if (finite(point.position)) points_.push_back(point);
  }
  keys_.assign(points_.size(), 0);
  spare_keys_.resize(points_.size());
  if (!points_.empty()) Builder(*this).add_tree(0, static_cast<std::uint32_t>(points_.size()));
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
