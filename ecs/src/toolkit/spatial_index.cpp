// The index is a tree of bounding boxes over points sorted along a Z-order (Morton) curve, which
// one counting sort builds in linear time. The curve runs through a grid laid over the bulk of the
// points, with about one cell for each point, and far outliers go in the cells at its edge. A
// crowded cell gets a finer grid over its own points, so no search ever scans a dense cluster. Each
// box stores its lowest entity id, so a search can break ties without visiting the box's points.
// A search of a small radius skips the tree, and finds its stretches of the curve by the grid.

#include "orrery/spatial_index.hpp"

#include "toolkit/nearest_search.hpp"
#include "toolkit/radius_search.hpp"
#include "toolkit/spatial_builder.hpp"

namespace orrery {

template <class Vec>
void SpatialIndex<Vec>::assign(std::span<const Point> points) {
  Builder(*this).build(points);
}

template <class Vec>
bool SpatialIndex<Vec>::find_within(Vec center, Real radius, Callback visit) const {
  const bool possible = !nodes_.empty() && detail::finite(center) && radius >= 0;
  return !possible || RadiusSearch(*this, center, radius, visit).visit_all();
}

template <class Vec>
std::size_t SpatialIndex<Vec>::find_nearest(Vec center, Real radius, std::span<Neighbor<Vec>> out,
                                            Callback accept) const {
  const bool possible = !nodes_.empty() && detail::finite(center) && radius >= 0 && !out.empty();
  return possible ? NearestSearch(*this, center, radius, out, accept).find() : 0;
}

template class SpatialIndex<Vec2>;
template class SpatialIndex<Vec3>;
template class SpatialIndex<std::array<double, 2>>;
template class SpatialIndex<std::array<double, 3>>;

}  // namespace orrery
