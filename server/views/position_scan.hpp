#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "views/view.hpp"

namespace orrery::server {

/// A copy of a small world's positions. It stays in the cache, so a region finds its entities
/// sooner by testing all of them than through any index. Any number of threads may search at once.
class PositionScan {
 public:
  using Row = std::uint16_t;
  static constexpr std::size_t max_rows = 4096;

  /// Copies the selector's matches that have a finite position. Returns false if there may be more
  /// than `max_rows`.
  bool assign(const World& world, std::span<const FieldRef> axes, const Selector& selector);

  /// By row, in storage order.
  [[nodiscard]] std::span<const Entity> entities() const { return entities_; }
  /// Returns the rows that the region holds when it lies at `center`, in ascending order.
  [[nodiscard]] std::vector<Row> find(const Region& region,
                                      const std::array<double, 3>& center) const;

 private:
  struct Hits;

  void find_within(const Sphere& sphere, Hits& hits) const;

  std::vector<Entity> entities_;
  /// By axis. NaNs, which no sphere holds, fill up the last block of rows.
  std::array<std::vector<double>, 3> coordinates_;
};

/// Returns the position of each entity, which must have the axes.
std::vector<std::array<double, 3>> positions_of(const World& world, std::span<const FieldRef> axes,
                                                std::span<const Entity> entities);

}  // namespace orrery::server
