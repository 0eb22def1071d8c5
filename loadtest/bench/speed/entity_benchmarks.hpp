#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace orrery::bench {

/// Declares the benchmarks that each compared ECS library implements. Every entity has a position
/// and a velocity of two floats each. A benchmark repeats on the same world, so from its second run
/// the memory is already allocated.
class EntityBenchmarks {
 public:
  virtual ~EntityBenchmarks() = default;

  /// These two start and end with no entities, so they use a separate world.
  virtual void create_and_destroy() = 0;
  virtual void create_and_destroy_in_batches() = 0;
  /// These two remove a component from every entity, and then add it back to every entity.
  virtual void remove_and_add_table() = 0;
  virtual void remove_and_add_sparse() = 0;
  /// These two look up every entity's position, and return the sum of the bits of its two fields.
  virtual std::uint32_t look_up_whole() = 0;
  virtual std::uint32_t look_up_by_field() = 0;
};

/// Entity k has the position (k, 1). `order` gives the k of each look-up.
using MakeEntityBenchmarks =
    std::unique_ptr<EntityBenchmarks>(std::span<const std::uint32_t> order);

/// These return null if this program was built without EnTT. The tuned variant has huge pages, no
/// signals, and finds each storage once. The stock variant uses EnTT's defaults.
MakeEntityBenchmarks make_tuned_entt;
MakeEntityBenchmarks make_stock_entt;

}  // namespace orrery::bench
