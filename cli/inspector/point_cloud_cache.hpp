#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "cli/inspector/reconnecting_client.hpp"
#include "cli/inspector/region_fetch.hpp"

namespace orrery::cli::inspector {

/// Caches the point clouds that the map draws, to limit the load on the daemon. Each fetch is
/// followed by a cooldown in proportion to its duration. During the cooldown, pans, zooms and other
/// pages are served from the cache.
class PointCloudCache {
 public:
  using Clock = std::chrono::steady_clock;

  /// Holds a fetched point cloud and the end of its cooldown.
  struct Entry {
    std::shared_ptr<const PointCloud> cloud;
    /// The earliest time at which the cloud may be fetched again.
    Clock::time_point refresh_at;
  };

  explicit PointCloudCache(ReconnectingClient& daemon) : daemon_(daemon) {}

  /// Returns a point cloud that covers at least the grid. Throws `std::invalid_argument` if the
  /// query has no axes.
  Entry latest(v1::QueryRequest query, const Grid& grid);

 private:
  /// Holds the latest fetches of the whole world and of a region, for one query.
  struct QueryCache {
    std::string encoded_query;
    Entry world;
    Entry region;
    Circle region_circle;
  };

  QueryCache& cache_for(const v1::QueryRequest& query);
  Entry region_entry(QueryCache& cached, const v1::QueryRequest& query, Circle circle);

  ReconnectingClient& daemon_;
  std::mutex mutex_;
  /// The most recently used query comes first.
  std::list<QueryCache> queries_;
};

}  // namespace orrery::cli::inspector
