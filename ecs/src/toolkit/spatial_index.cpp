// The index is a tree of bounding boxes over points sorted along a Z-order (Morton) curve, which
// one counting sort builds in linear time. The curve runs through a grid laid over the bulk of the
// points, with about one cell for each point, and far outliers go in the cells at its edge. A
// crowded cell gets a finer grid over its own points, so no search ever scans a dense cluster. Each
// box stores its lowest entity id, so a search can break ties without visiting the box's points.

#include "orrery/spatial_index.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <numeric>
#include <utility>

#include "toolkit/morton_grid.hpp"
#include "toolkit/vector_axes.hpp"

namespace orrery {
namespace detail {

/// The order of search results: nearer first, then by entity id.
template <class Real>
struct Rank {
  Real distance_squared;
  std::uint64_t id;

  friend bool operator<(Rank a, Rank b) {
    return a.distance_squared < b.distance_squared ||
           (a.distance_squared == b.distance_squared && a.id < b.id);
  }
};

}  // namespace detail

namespace {

constexpr std::uint32_t leaf_points = 24;

template <class Vec>
bool ranks_before(const Neighbor<Vec>& a, const Neighbor<Vec>& b) {
  using Rank = detail::Rank<detail::RealOf<Vec>>;
  return Rank{a.distance_squared, a.entity.id()} < Rank{b.distance_squared, b.entity.id()};
}

}  // namespace

/// Sorts the points, and builds the tree of bounding boxes.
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
  /// Appends the subtree for a range of points that are sorted by their keys.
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
    nodes[self] = {.low = detail::min_by_axis(a.low, b.low),
                   .high = detail::max_by_axis(a.high, b.high),
                   .lowest_id = std::min(a.lowest_id, b.lowest_id),
                   .begin = begin,
                   .end = end,
                   .second_child = second_child};
  }

  [[nodiscard]] static Node box_around(std::span<const Point> points, std::uint32_t begin) {
    Node box{points[0].position, points[0].position, points[0].entity, begin,
             begin + static_cast<std::uint32_t>(points.size())};
    for (const Point& point : points) {
      box.low = detail::min_by_axis(box.low, point.position);
      box.high = detail::max_by_axis(box.high, point.position);
      box.lowest_id = Entity(std::min(box.lowest_id.id(), point.entity.id()));
    }
    return box;
  }

  [[nodiscard]] std::uint32_t differing_bits(std::uint32_t begin, std::uint32_t end) const {
    return index_.keys_[begin] ^ index_.keys_[end - 1];
  }

  /// Returns the index at which the highest bit that differs among the range's keys turns from 0 to
  /// 1.
  [[nodiscard]] std::uint32_t split(std::uint32_t begin, std::uint32_t end) const {
    const std::uint32_t bit = std::bit_floor(differing_bits(begin, end));
    const std::uint16_t* keys = index_.keys_.data();
    // This binary search selects instead of branching, because its outcomes cannot be predicted.
    std::uint32_t last_clear = begin;
    for (std::uint32_t left = end - begin; left > 1; left -= left / 2) {
      last_clear += (keys[last_clear + left / 2] & bit) == 0 ? left / 2 : 0;
    }
    return last_clear + 1;
  }

  /// Computes each point's key, which is its cell's Morton code, and returns the number of cells.
  /// If there are more points than fit a leaf, at least two get different keys.
  static std::uint32_t compute_keys(std::span<const Point> points, std::uint16_t* keys) {
    const auto count = static_cast<std::uint32_t>(points.size());
    const int bits = detail::cell_bits<Vec>(count);
    const std::uint32_t cells = 1U << bits * detail::axes<Vec>;
    const Node box = box_around(points, 0);
    detail::MortonGrid<Vec> grid(box.low, box.high);
    if (grid.is_degenerate()) {
      // All points coincide, so any split is as good as another.
      for (std::uint64_t i = 0; i < count; ++i) {
        keys[i] = static_cast<std::uint16_t>(i * cells / count);
      }
      return cells;
    }
    if (count >= 1024) {
      const detail::MortonGrid<Vec> bulk = detail::trimmed_bounds<Vec>(points);
      if (!bulk.is_degenerate()) grid.clip_around(bulk);
    }
    grid.divide(bits);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = static_cast<std::uint16_t>(grid.morton_code(points[i].position));
    }
    return cells;
  }

  /// Puts the points and their keys into the index in order, from `begin` on.
  void sort_along_curve(std::span<const Point> points, std::uint32_t begin) {
    std::uint16_t* const keys = index_.unsorted_keys_.data();
    std::vector<std::uint32_t>& next = index_.cell_starts_;
    next.assign(compute_keys(points, keys), 0);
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

/// One radius search or nearest-neighbour search of the tree.
template <class Vec>
class SpatialIndex<Vec>::Search {
 public:
  Search(const SpatialIndex& index, Vec center, Real radius, Callback callback)
      : points_(index.points_.data()),
        nodes_(index.nodes_.data()),
        possible_(!index.nodes_.empty() && detail::finite(center) && radius >= 0),
        center_(center),
        callback_(callback),
        limit_{radius * radius, UINT64_MAX} {}

  [[nodiscard]] bool visit_all() const { return !possible_ || visit_all_under(0); }

  std::size_t keep_nearest(std::span<Neighbor<Vec>> out) {
    if (!possible_ || out.empty()) return 0;
    out_ = out;
    keep_nearest_under(0);
    std::sort_heap(out.data(), out.data() + kept_, ranks_before<Vec>);
    return kept_;
  }

 private:
  using Rank = detail::Rank<Real>;

  /// Returns a rank that no point in the box precedes. This holds despite rounding, because each
  /// step of the computation is monotonic.
  [[nodiscard]] Rank lower_bound_rank(const Node& box) const {
    return {detail::squared_distance(
                detail::min_by_axis(detail::max_by_axis(center_, box.low), box.high), center_),
            box.lowest_id.id()};
  }

  template <class Visit>
  void each_inside_limit(const Node& leaf, Visit visit) const {
    for (std::uint32_t i = leaf.begin; i < leaf.end; ++i) {
      const Point& point = points_[i];
      const Real squared = detail::squared_distance(point.position, center_);
      if (limit_ < Rank{squared, point.entity.id()}) continue;
      visit(Neighbor<Vec>{point.entity, point.position, squared});
    }
  }

  [[nodiscard]] bool visit_all_under(std::uint32_t at) const {
    const Node& node = nodes_[at];
    if (limit_ < lower_bound_rank(node)) return true;
    if (node.second_child != 0)
      return visit_all_under(at + 1) && visit_all_under(node.second_child);
    bool go_on = true;
    each_inside_limit(node, [&](const Neighbor<Vec>& found) {
      go_on = go_on && callback_.call(callback_.context, found);
    });
    return go_on;
  }

  void keep_nearest_under(std::uint32_t at) {
    const Node& node = nodes_[at];
    if (node.second_child == 0) {
      return each_inside_limit(node, [&](const Neighbor<Vec>& found) { keep(found); });
    }
    std::pair near{lower_bound_rank(nodes_[at + 1]), at + 1};
    std::pair far{lower_bound_rank(nodes_[node.second_child]), node.second_child};
    if (far.first < near.first) std::swap(near, far);
    if (!(limit_ < near.first)) keep_nearest_under(near.second);
    if (!(limit_ < far.first)) keep_nearest_under(far.second);
  }

  /// Adds a candidate to the results, which are a heap with the worst on top. Once the output is
  /// full, the worst result becomes the search's limit.
  void keep(const Neighbor<Vec>& found) {
    if (!callback_.call(callback_.context, found)) return;
    Neighbor<Vec>* heap = out_.data();
    if (kept_ == out_.size()) std::pop_heap(heap, heap + kept_--, ranks_before<Vec>);
    heap[kept_++] = found;
    std::push_heap(heap, heap + kept_, ranks_before<Vec>);
    if (kept_ == out_.size()) limit_ = {heap->distance_squared, heap->entity.id()};
  }

  const Point* points_;
  const Node* nodes_;
  bool possible_;
  Vec center_;
  Callback callback_;
  Rank limit_;
  std::span<Neighbor<Vec>> out_;
  std::size_t kept_ = 0;
};

template <class Vec>
void SpatialIndex<Vec>::assign(std::span<const Point> points) {
  nodes_.clear();
  if (points.size() > points_.capacity()) {
    // The buffers are sized for the worst layout and for a growing population. Pages that stay
    // unused cost no memory.
    const std::size_t capacity = points.size() + points.size() / 2;
    nodes_.reserve(2 * capacity);
    unsorted_.reserve(capacity);
    keys_.reserve(capacity);
    unsorted_keys_.reserve(capacity);
    cell_starts_.reserve(std::min<std::size_t>(2 * capacity, 1 << detail::max_curve_bits));
    points_.reserve(capacity);
  }
  const auto has_finite_position = [](const Point& point) {
    return detail::finite(point.position);
  };
  if (!std::ranges::all_of(points, has_finite_position)) {
    unsorted_.clear();
    std::ranges::copy_if(points, std::back_inserter(unsorted_), has_finite_position);
    points = unsorted_;
  }
  Builder(*this).build(points);
}

template <class Vec>
bool SpatialIndex<Vec>::find_within(Vec center, Real radius, Callback visit) const {
  return Search(*this, center, radius, visit).visit_all();
}

template <class Vec>
std::size_t SpatialIndex<Vec>::find_nearest(Vec center, Real radius, std::span<Neighbor<Vec>> out,
                                            Callback accept) const {
  return Search(*this, center, radius, accept).keep_nearest(out);
}

template class SpatialIndex<Vec2>;
template class SpatialIndex<Vec3>;
template class SpatialIndex<std::array<double, 2>>;
template class SpatialIndex<std::array<double, 3>>;

}  // namespace orrery
