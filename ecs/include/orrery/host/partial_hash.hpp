#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "orrery/type.hpp"

namespace orrery {
class World;
}

namespace orrery::host {

/// Works out World::hash in two steps, so that a host can copy most of a world between two ticks,
/// and digest the copy on another thread.
class PartialHash {
 public:
  using ParallelFor = std::function<void(std::size_t, const std::function<void(std::size_t)>&)>;

  /// Digests all of the world but its entities' ids, and the table components that are `left_out`.
  /// No field of those may be a string, bytes or compound.
  PartialHash(const World& world, std::span<const Type* const> left_out,
              const ParallelFor& parallel_for);

  /// These add what was left out, each row once and in any order. They do not need the world.
  void add_entities(std::span<const Entity> entities);
  /// `columns` has the entities' values for each of the type's fields, one after another.
  void add_component(const Type& type, std::span<const Entity> entities,
                     std::span<const void* const> columns);

  [[nodiscard]] std::uint64_t finish() const;

 private:
  std::uint64_t sum_ = 0;
  std::uint64_t entities_;
  std::uint64_t assets_;
};

}  // namespace orrery::host
