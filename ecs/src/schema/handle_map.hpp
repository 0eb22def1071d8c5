#pragma once

#include <map>

#include "orrery/packed.hpp"
#include "orrery/timer.hpp"
#include "orrery/value.hpp"

namespace orrery::detail {

/// Turns the entity handles and timer ids of one world into those of another. One that it does not
/// list becomes null, since it would name something else there.
struct HandleMap {
  std::map<Entity, Entity> entities;
  std::map<TimerId, TimerId> timers;

  [[nodiscard]] Entity of(Entity entity) const;
  /// Rewrites every handle in the value. A map loses the entries whose keys are not listed.
  void rewrite(Value& value) const;

 private:
  [[nodiscard]] Scalar rewritten(const Scalar& handle) const;
  void append_rewritten(PackedView value, PackedWriter& out) const;
  void append_rewritten_map(PackedView map, PackedWriter& out) const;
};

}  // namespace orrery::detail
