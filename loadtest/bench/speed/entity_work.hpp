#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace orrery::bench {

/// One library's way to do each job, on so many entities with a position and a velocity of two
/// floats each. Jobs repeat on one world, whose memory is so in place from the second time on.
class EntityWork {
 public:
  virtual ~EntityWork() = default;

  /// These two start and end with no entity, and so use a world of their own.
  virtual void create_and_destroy() = 0;
  virtual void create_and_destroy_in_batches() = 0;
  /// Each takes a component off every entity, and then puts it back on every one.
  virtual void remove_and_add_table() = 0;
  virtual void remove_and_add_sparse() = 0;
  /// Returns the sum of both fields of the position of each, as bits.
  virtual std::uint32_t look_up() = 0;
};

/// The k-th entity's position is (k, 1). `order` has the k of each look-up.
using MakeEntityWork = std::unique_ptr<EntityWork>(std::span<const std::uint32_t> order);

/// These give null if this program was built without EnTT. The first has every advantage: huge
/// pages, no signals, and each storage found once. The second is as its users get it.
MakeEntityWork make_tuned_entt;
MakeEntityWork make_stock_entt;

}  // namespace orrery::bench
