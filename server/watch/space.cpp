#include "watch/space.hpp"

#include <algorithm>
#include <atomic>

#include "watch/coordinates.hpp"

namespace orrery::server {
namespace {

/// Asks for few at first, so that a huge `nearest` costs only what it finds.
template <class Position, class Accept>
void add_nearest(const SpatialIndex<Position>& index, const Position& center, double radius,
                 std::size_t nearest, const Accept& accept,
                 std::vector<Neighbor<Position>>& found) {
  const std::size_t before = found.size();
  for (std::size_t room = std::min<std::size_t>(nearest, 1024);;) {
    found.resize(before + room);
    const std::size_t filled =
        index.nearest(center, radius, std::span(found).subspan(before), accept).size();
    if (filled < room || room == nearest) return found.resize(before + filled);
    room = std::min(nearest, 8 * room);
  }
}

}  // namespace

template <std::size_t N>
void Space<N>::assign(Simulation& simulation, std::span<const FieldRef> axes,
                      const Selector& selector, std::span<const Ball> balls) {
  const World& world = simulation.world();
  const host::CompiledQuery sieve(world, with_axes(selector, axes));
  const std::vector<host::ChunkView> chunks = sieve.chunks();
  coverage_.assign(axes, balls);
  shards_.resize(std::min(simulation.workers(), most_shards));

  std::atomic<std::size_t> next_chunk = 0;
  simulation.spread(shards_.size(), [&](std::size_t index) {
    Shard& shard = shards_[index];
    shard.points.clear();
    Coverage::Candidates found;
    const auto collect = [&](const host::ChunkView& window) {
      coverage_.find(world, window, found);
      for (std::size_t i = 0; i < found.count; ++i) {
        auto& point = shard.points.emplace_back();
        point.entity = window.entities()[found.rows[i]];
        for (std::size_t axis = 0; axis < N; ++axis)
          point.position[axis] = found.coordinates[axis][i];
      }
    };
    for (std::size_t chunk = 0; (chunk = next_chunk++) < chunks.size();) {
      each_window(sieve, chunks[chunk], collect);
    }
    shard.index.assign(shard.points);
  });
}

template <std::size_t N>
void Space<N>::assign(const World& world, std::span<const FieldRef> axes,
                      std::vector<Entity> entities) {
  for (const FieldRef& axis : axes) {
    std::erase_if(entities, [&](Entity entity) { return !world.has(entity, *axis.type); });
  }
  shards_.resize(1);
  auto& points = shards_[0].points;
  points.clear();
  for (const Entity entity : entities) points.push_back({entity});
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    Coordinates(world, entities, axes[axis]).with([&](auto at) {
      for (std::size_t row = 0; row < points.size(); ++row) points[row].position[axis] = at(row);
    });
  }
  shards_[0].index.assign(points);
}

template <std::size_t N>
std::vector<Entity> Space<N>::find(const Ball& ball, std::uint32_t nearest,
                                   const Accept& accept) const {
  Position center;
  std::copy_n(ball.center.begin(), N, center.begin());
  const auto accepted = [&](const Neighbor<Position>& one) {
    return !accept || accept(one.entity);
  };
  std::vector<Entity> entities;
  if (nearest == 0) {
    for (const Shard& shard : shards_) {
      shard.index.each_within(center, ball.radius, [&](const Neighbor<Position>& one) {
        if (accepted(one)) entities.push_back(one.entity);
      });
    }
    return entities;
  }

  std::vector<Neighbor<Position>> found;
  for (const Shard& shard : shards_) {
    add_nearest(shard.index, center, ball.radius, nearest, accepted, found);
  }
  if (found.size() > nearest) {
    std::ranges::nth_element(found, found.begin() + nearest, {}, [](const auto& one) {
      return std::pair(one.distance_squared, one.entity);
    });
    found.resize(nearest);
  }
  entities.reserve(found.size());
  for (const auto& one : found) entities.push_back(one.entity);
  return entities;
}

template class Space<2>;
template class Space<3>;

}  // namespace orrery::server
