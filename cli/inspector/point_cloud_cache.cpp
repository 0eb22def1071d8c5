#include "cli/inspector/point_cloud_cache.hpp"

#include <thread>

namespace orrery::cli::inspector {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t max_points = 2'000'000;
constexpr std::size_t max_cached_queries = 4;
/// Region fetches take their totals from the latest fetch of the whole world. While they are in
/// use, the next fetch of the whole world is put off by this long.
constexpr auto max_world_staleness = 5s;

PointCloud fetch_world(const client::Client& client, const v1::QueryRequest& query) {
  PointCloud cloud;
  const auto stream = client.call(query);
  for (v1::QueryResponse response; stream->read(response);) {
    cloud.stamp = response.stamp();
    cloud.totals.matched = response.matched();
    cloud.points.reserve(std::min(response.matched(), max_points));
    for (const v1::Table& table : response.tables()) cloud.add(query, table);
  }
  return cloud;
}

template <class Fetch>
PointCloudCache::Entry fetch_with_cooldown(ReconnectingClient& daemon, int cooldown_factor,
                                           const Fetch& fetch) {
  using Clock = PointCloudCache::Clock;
  const auto started = Clock::now();
  const auto cloud = std::make_shared<const PointCloud>(daemon.use(fetch));
  const auto ended = Clock::now();
  return {cloud,
          ended + std::clamp<Clock::duration>((ended - started) * cooldown_factor, 30ms, 5s)};
}

}  // namespace

PointCloudCache::Entry PointCloudCache::latest(v1::QueryRequest query, const Grid& grid) {
  if (query.fields_size() < 2) throw std::invalid_argument("a map needs two fields as its axes");
  query.set_limit(max_points);
  const Circle circle = Circle::around(grid);

  const std::scoped_lock lock(mutex_);
  QueryCache& cached = cache_for(query);
  const auto use_region = [&] { return should_fetch_region(*cached.world.cloud, circle); };
  const auto overdue = Clock::now() - cached.world.refresh_at;
  if (!cached.world.cloud || overdue >= (use_region() ? max_world_staleness : 0s)) {
    cached.world = fetch_with_cooldown(
        daemon_, 9, [&](const client::Client& client) { return fetch_world(client, query); });
  }
  return use_region() ? region_entry(cached, query, circle) : cached.world;
}

PointCloudCache::QueryCache& PointCloudCache::cache_for(const v1::QueryRequest& query) {
  const std::string encoded = query.SerializeAsString();
  const auto found = std::ranges::find(queries_, encoded, &QueryCache::encoded_query);
  if (found == queries_.end()) {
    queries_.push_front({encoded});
  } else {
    queries_.splice(queries_.begin(), queries_, found);
  }
  if (queries_.size() > max_cached_queries) queries_.pop_back();
  return queries_.front();
}

PointCloudCache::Entry PointCloudCache::region_entry(QueryCache& cached,
                                                     const v1::QueryRequest& query, Circle circle) {
  if (Clock::now() < cached.region.refresh_at && cached.region_circle.contains(circle)) {
    return cached.region;
  }
  std::this_thread::sleep_until(cached.region.refresh_at);
  // The 10% margin lets a small pan reuse the result. A region fetch spends most of its time
  // waiting for the next tick, so its cooldown is shorter than a Query's.
  circle.radius *= 1.1;
  cached.region = fetch_with_cooldown(daemon_, 3, [&](const client::Client& client) {
    return fetch_region(client, query, *cached.world.cloud, circle);
  });
  cached.region_circle = circle;
  return cached.region;
}

}  // namespace orrery::cli::inspector
