// Fetches the points of a small part of a large world. A Query would occupy the tick thread while
// it scans the whole world. One frame of a Watch view with a region uses all workers, and takes far
// less time.
#pragma once

#include "cli/inspector/markers.hpp"
#include "cli/inspector/point_cloud.hpp"
#include "client/client.hpp"

namespace orrery::cli::inspector {

/// Describes the part of the world that a region fetch covers.
struct Circle {
  static Circle around(const Grid& grid);
  [[nodiscard]] bool contains(const Circle& other) const;

  double x = 0;
  double y = 0;
  double radius = 0;
};

/// Returns whether the world is large and the circle holds few of its entities, judged by a sample.
bool should_fetch_region(const PointCloud& world, const Circle& circle);

/// Returns the points inside the circle, with the totals of `world`, so that the legend does not
/// change as the user pans.
PointCloud fetch_region(const client::Client& client, const v1::QueryRequest& query,
                        const PointCloud& world, const Circle& circle);

}  // namespace orrery::cli::inspector
