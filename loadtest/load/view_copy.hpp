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

/// The bits of x, y and z.
using Position = std::array<std::uint32_t, 3>;

struct Placed {
  std::uint64_t entity;
  Position position;
};

/// A client's copy of a view of positions.
class ViewCopy {
 public:
  /// Throws if the delta has an error.
  void apply(const v1::ViewDelta& delta);

  [[nodiscard]] std::size_t size() const { return positions_.size(); }
  /// The entities that are missing, surplus or elsewhere, and those that some delta moved or took
  /// out although the copy did not hold them.
  [[nodiscard]] std::uint64_t mismatches(std::span<const Placed> truth) const;

 private:
  absl::flat_hash_map<std::uint64_t, Position> positions_;
  std::uint64_t strangers_ = 0;
};

/// Every position in a world, from a Query.
class Atlas {
 public:
  explicit Atlas(std::span<const v1::Table> tables);

  /// Those within the radius of an entity, in the plane of x and z.
  [[nodiscard]] std::vector<Placed> around(std::uint64_t entity, double radius) const;

 private:
  std::vector<Placed> by_x_;
  absl::flat_hash_map<std::uint64_t, Position> positions_;
};

}  // namespace orrery::load
