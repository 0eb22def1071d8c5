#pragma once

#include <optional>
#include <orrery/spatial_index.hpp>
#include <span>
#include <vector>

#include "state/state_machine.hpp"
#include "views/broadphase_grid.hpp"

namespace orrery::server {

/// What a search found.
struct Neighbors {
  std::vector<Entity> entities;
  /// No other match is nearer than this.
  double reach = 0;
};

/// A spatial index of entities, whose coordinates are some of their fields. N is 2 or 3, and there
/// may be fewer axes. Any number of threads may search at once.
template <std::size_t N>
class ShardedIndex {
 public:
  using Position = std::array<double, N>;
  using Point = typename SpatialIndex<Position>::Point;

  /// Indexes the selector's matches that may lie within some sphere, and few others. Each worker
  /// scans a share of the chunks, and builds its own shard.
  void assign(const StateMachine& state, std::span<const FieldRef> axes, const Selector& selector,
              std::span<const Sphere> spheres);
  /// Indexes those of the entities that have the axes.
  void assign(const World& world, std::span<const FieldRef> axes, std::vector<Entity> entities);
  void assign(std::span<const Point> points);

  /// The entities within the sphere, or only the `nearest` of them if that is not 0.
  [[nodiscard]] Neighbors find(const Sphere& sphere, std::uint32_t nearest) const;
  /// As `find`, among the query's matches. Returns nullopt if `tests_left` runs out.
  [[nodiscard]] std::optional<Neighbors> find_matching(const Sphere& sphere, std::uint32_t nearest,
                                                       const host::CompiledQuery& query,
                                                       std::size_t& tests_left) const;

 private:
  struct alignas(64) Shard {
    std::vector<Point> points;
    SpatialIndex<Position> index;
  };

  /// `accept(entity)` returns nullopt to abort the search, whose result is then meaningless.
  template <class Accept>
  Neighbors search(const Sphere& sphere, std::uint32_t nearest, Accept accept) const;

  BroadphaseGrid grid_;
  /// The shards are members so that their memory is reused.
  std::vector<Shard> shards_;
};

extern template class ShardedIndex<2>;
extern template class ShardedIndex<3>;

}  // namespace orrery::server
