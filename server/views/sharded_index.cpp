#include "views/sharded_index.hpp"

#include <algorithm>
#include <atomic>

#include "views/coordinates.hpp"

namespace orrery::server {

template <std::size_t N>
void ShardedIndex<N>::assign(const StateMachine& state, std::span<const FieldRef> axes,
                             const Selector& selector, std::span<const Sphere> spheres) {
  const World& world = state.world();
  const host::CompiledQuery compiled(world, with_axes(selector, axes));
  const std::vector<host::ChunkView> chunks = compiled.chunks();
  grid_.assign(axes, spheres);
  shards_.resize(std::min(state.workers(), max_shards));

  std::atomic<std::size_t> next_chunk = 0;
  state.parallel_for(shards_.size(), [&](std::size_t index) {
    Shard& shard = shards_[index];
    shard.points.clear();
    BroadphaseGrid::Candidates found;
    const auto collect = [&](const host::ChunkView& window) {
      grid_.find(world, window, found);
      for (std::size_t i = 0; i < found.count; ++i) {
        auto& point = shard.points.emplace_back();
        point.entity = window.entities()[found.rows[i]];
        for (std::size_t axis = 0; axis < N; ++axis)
          point.position[axis] = found.coordinates[axis][i];
      }
    };
    for (std::size_t chunk = 0; (chunk = next_chunk++) < chunks.size();) {
      each_window(compiled, chunks[chunk], collect);
    }
    shard.index.assign(shard.points);
  });
}

template <std::size_t N>
void ShardedIndex<N>::assign(const World& world, std::span<const FieldRef> axes,
                             std::vector<Entity> entities) {
  for (const FieldRef& axis : axes) {
    std::erase_if(entities, [&](Entity entity) { return !world.has(entity, *axis.type); });
  }
  std::vector<Point> points;
  points.reserve(entities.size());
  for (const Entity entity : entities) points.push_back({entity});
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    Coordinates(world, entities, axes[axis]).with([&](auto at) {
      for (std::size_t row = 0; row < points.size(); ++row) points[row].position[axis] = at(row);
    });
  }
  assign(points);
}

template <std::size_t N>
void ShardedIndex<N>::assign(std::span<const Point> points) {
  shards_.resize(1);
  shards_[0].index.assign(points);
}

template <std::size_t N>
Neighbors ShardedIndex<N>::find(const Sphere& sphere, std::uint32_t nearest) const {
  return search(sphere, nearest, [](Entity) { return std::optional(true); });
}

template <std::size_t N>
std::optional<Neighbors> ShardedIndex<N>::find_matching(const Sphere& sphere, std::uint32_t nearest,
                                                        const host::CompiledQuery& query,
                                                        std::size_t& tests_left) const {
  bool gave_up = false;
  Neighbors found = search(sphere, nearest, [&](Entity entity) -> std::optional<bool> {
    gave_up = tests_left == 0;
    if (gave_up) return std::nullopt;
    --tests_left;
    return query.matches(entity);
  });
  return gave_up ? std::nullopt : std::optional(std::move(found));
}

template <std::size_t N>
template <class Accept>
Neighbors ShardedIndex<N>::search(const Sphere& sphere, std::uint32_t nearest,
                                  Accept accept) const {
  Position center;
  std::copy_n(sphere.center.begin(), N, center.begin());
  std::vector<Entity> entities;
  if (nearest == 0) {
    for (const Shard& shard : shards_) {
      shard.index.all_within(center, sphere.radius, [&](const Neighbor<Position>& neighbor) {
        const std::optional<bool> accepted = accept(neighbor.entity);
        if (accepted == true) entities.push_back(neighbor.entity);
        return accepted.has_value();
      });
    }
    return {std::move(entities), sphere.radius};
  }

  bool ended = false;
  const auto accepted = [&](const Neighbor<Position>& neighbor) {
    const std::optional<bool> answer = accept(neighbor.entity);
    ended = !answer;
    // Taking every entity is the quickest way out of a search for the nearest.
    return answer.value_or(true);
  };
  std::vector<Neighbor<Position>> found;
  for (const Shard& shard : shards_) {
    const std::size_t before = found.size();
    // Start with a small buffer, so that a huge `nearest` costs only as much as it finds.
    for (std::size_t capacity = std::min<std::size_t>(nearest, 1024); !ended;
         capacity = std::min<std::size_t>(nearest, 8 * capacity)) {
      found.resize(before + capacity);
      const std::size_t filled =
          shard.index.nearest(center, sphere.radius, std::span(found).subspan(before), accepted)
              .size();
      found.resize(before + filled);
      if (filled < capacity || capacity == nearest) break;
    }
  }
  if (found.size() > nearest) {
    std::ranges::nth_element(found, found.begin() + nearest, {}, [](const auto& neighbor) {
      return std::pair(neighbor.distance_squared, neighbor.entity);
    });
    found.resize(nearest);
  }
  entities.reserve(found.size());
  double farthest = 0;
  for (const auto& neighbor : found) {
    entities.push_back(neighbor.entity);
    farthest = std::max(farthest, neighbor.distance_squared);
  }
  return {std::move(entities), found.size() < nearest ? sphere.radius : std::sqrt(farthest)};
}

template class ShardedIndex<2>;
template class ShardedIndex<3>;

}  // namespace orrery::server
