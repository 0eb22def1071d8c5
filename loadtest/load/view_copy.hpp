#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "orrery/v1/world.pb.h"

namespace orrery::load {

/// The field that views and the final Query ask for.
constexpr const char* position_field = "Transform.position";

/// Holds x, y and z as bits, so that positions compare exactly.
using Position = std::array<std::uint32_t, 3>;

/// Pairs an entity with its position.
struct EntityPosition {
  std::uint64_t entity;
  Position position;
};

/// Keeps a client's copy of a view of positions, by applying the view's deltas.
class ViewCopy {
 public:
  /// Throws if the delta has an error.
  void apply(const v1::ViewDelta& delta);

  [[nodiscard]] std::size_t size() const { return positions_.size(); }
  /// Counts the entities that are missing, surplus or at the wrong position, plus every update or
  /// removal of an entity that the copy did not hold.
  [[nodiscard]] std::uint64_t mismatches(std::span<const EntityPosition> expected) const;

 private:
  absl::flat_hash_map<std::uint64_t, Position> positions_;
  std::uint64_t unknown_entity_changes_ = 0;
};

/// Indexes every position that a Query returned, to work out what each view should hold.
class PositionIndex {
 public:
  explicit PositionIndex(std::span<const v1::Table> tables);

  /// Returns the entities within `radius` of `entity`, in the plane of x and z.
  [[nodiscard]] std::vector<EntityPosition> within_radius(std::uint64_t entity,
                                                          double radius) const;
  /// Returns the entities that are nearest to `entity` in that plane, and of equals the lower ids.
  [[nodiscard]] std::vector<EntityPosition> nearest(std::uint64_t entity, std::size_t count) const;
  /// Does the same by all three coordinates.
  [[nodiscard]] std::vector<EntityPosition> nearest_in_space(std::uint64_t entity,
                                                             std::size_t count) const;

 private:
  std::vector<EntityPosition> by_x_;
  absl::flat_hash_map<std::uint64_t, Position> positions_;
};

}  // namespace orrery::load
