#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "orrery/timer.hpp"
#include "orrery/value.hpp"

namespace orrery::detail {

struct WorldCore;

/// A copy of an entity and of all that cascades from it, which a hand-off carries. Its handles are
/// those of the world that it was copied from.
struct EntityGroup {
  struct Member {
    Entity entity;
    std::vector<Value> components{};
  };
  /// At least one end is a member.
  struct Link {
    Entity source;
    Entity target;
    Value value;
  };
  /// Its times are in seconds, since worlds may differ in their tick rates.
  struct Timer {
    TimerId id;
    Entity owner;
    double remaining;
    /// 0 if it does not repeat.
    double period;
    Value event;
  };

  /// The entity that was handed off comes first.
  std::vector<Member> members;
  /// Those of one relation are in their order of creation.
  std::vector<Link> links;
  /// In the order of setting.
  std::vector<Timer> timers;

  template <class Visit>
  void each_value(Visit visit) const {
    for (const Member& member : members) {
      for (const Value& component : member.components) visit(component);
    }
    for (const Link& link : links) visit(link.value);
    for (const Timer& timer : timers) visit(timer.event);
  }
};

/// `entities` are alive, and are the result of a cascade.
[[nodiscard]] EntityGroup copy_group(WorldCore& core, std::span<const Entity> entities);

// The next two functions need an open transaction.

/// Makes a group alive again in the world that it left, under the handles that it had. Links to
/// entities that are not alive are left out.
void restore_group(WorldCore& core, const EntityGroup& group);

/// Spawns a group from another world, and rewrites the handles in it and in `message`. Returns the
/// new handle of each member. Throws Error if it does not fit.
[[nodiscard]] std::map<Entity, Entity> spawn_group(WorldCore& core, EntityGroup group,
                                                   Value& message);

}  // namespace orrery::detail
