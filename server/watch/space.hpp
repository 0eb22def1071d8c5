#pragma once

#include <functional>
#include <orrery/spatial_index.hpp>
#include <span>
#include <vector>

#include "simulation/simulation.hpp"
#include "watch/coverage.hpp"

namespace orrery::server {

/// Entities by where some of their fields put them. N is 2 or 3, and there may be fewer axes. Any
/// number of threads may search at once.
template <std::size_t N>
class Space {
 public:
  using Accept = std::function<bool(Entity)>;

  /// Holds the selector's matches that may lie within some ball, and few of the others. Each worker
  /// passes over a share of the chunks, and indexes what it finds by itself.
  void assign(Simulation& simulation, std::span<const FieldRef> axes, const Selector& selector,
              std::span<const Ball> balls);
  /// Holds those of the entities that have the axes.
  void assign(const World& world, std::span<const FieldRef> axes, std::vector<Entity> entities);

  /// Those within the ball that `accept` allows, or only the `nearest` of them if that is not 0.
  [[nodiscard]] std::vector<Entity> find(const Ball& ball, std::uint32_t nearest,
                                         const Accept& accept) const;

 private:
  using Position = std::array<double, N>;
  using Index = SpatialIndex<Position>;

  struct alignas(64) Shard {
    std::vector<typename Index::Point> points;
    Index index;
  };

  Coverage coverage_;
  /// Kept for their memory.
  std::vector<Shard> shards_;
};

extern template class Space<2>;
extern template class Space<3>;

}  // namespace orrery::server
