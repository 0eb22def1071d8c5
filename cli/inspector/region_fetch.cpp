#include "cli/inspector/region_fetch.hpp"

#include <cmath>

namespace orrery::cli::inspector {
namespace {

v1::WatchRequest watch_request(const v1::QueryRequest& query, const Circle& circle) {
  v1::WatchRequest request;
  // Only the first frame, which answers the request, is needed.
  request.set_every_ticks(std::numeric_limits<std::uint32_t>::max());
  v1::View& view = *request.add_set();
  *view.mutable_selector() = query.selector();
  *view.mutable_fields() = query.fields();
  v1::Region& region = *view.mutable_region();
  region.add_axes(query.fields(0));
  region.add_axes(query.fields(1));
  region.add_center(circle.x);
  region.add_center(circle.y);
  region.set_radius(circle.radius);
  return request;
}

}  // namespace

Circle Circle::around(const Grid& grid) {
  const double half_width = grid.cell * static_cast<double>(grid.columns) / 2;
  const double half_height = grid.cell * static_cast<double>(grid.rows) / 2;
  return {grid.x + half_width, grid.y + half_height, std::hypot(half_width, half_height)};
}

bool Circle::contains(const Circle& other) const {
  return std::hypot(other.x - x, other.y - y) + other.radius <= radius;
}

bool should_fetch_region(const PointCloud& world, const Circle& circle) {
  constexpr std::size_t min_world_entities = 100'000;
  constexpr std::size_t max_region_entities = 50'000;
  constexpr std::size_t sample_stride = 251;
  if (!world.float_axes || world.points.size() < min_world_entities) return false;
  std::size_t inside = 0;
  for (std::size_t i = 0; i < world.points.size(); i += sample_stride) {
    if (circle.contains({world.points[i].x, world.points[i].y})) inside += sample_stride;
  }
  return inside <= max_region_entities;
}

PointCloud fetch_region(const client::Client& client, const v1::QueryRequest& query,
                        const PointCloud& world, const Circle& circle) {
  PointCloud cloud{.totals = world.totals};
  const auto stream = client.call(watch_request(query, circle));
  for (v1::WatchResponse response; stream->read(response);) {
    cloud.stamp = response.stamp();
    for (const v1::ViewDelta& delta : response.deltas()) {
      if (!delta.error().empty()) throw client::CallError(grpc::INVALID_ARGUMENT, delta.error());
      for (const v1::Table& table : delta.entered()) cloud.add(query, table);
    }
    if (!response.partial() && response.requests_applied() > 0) break;
  }
  cloud.totals.placed = world.totals.placed;
  std::ranges::copy(world.totals.groups, cloud.totals.groups.begin());
  return cloud;
}

}  // namespace orrery::cli::inspector
