#pragma once

#include "orrery/world.hpp"
#include "query/scratch.hpp"
#include "schema/registry.hpp"
#include "storage/storage.hpp"
#include "world/event_queues.hpp"
#include "world/gate.hpp"
#include "world/observers.hpp"
#include "world/reporter.hpp"

namespace orrery::detail {

/// The parts that a World is a front on.
struct Core {
  explicit Core(const WorldOptions& given);

  [[nodiscard]] static Core& of(const World& world) { return *world.core_; }

  /// Registers the type unless it is known.
  const Type& define(Definition definition);
  const Type& resolve(const TypeKey& key) {
    const Type* const known = registry.recall(key);
    return known != nullptr ? *known : meet(key);
  }

  const WorldOptions options;
  Tick tick;
  Reporter reporter;
  Registry registry{options};
  Storage storage{options.chunk_bytes};
  EventQueues events;
  Observers observers{storage, reporter};
  Gate gate{registry, storage, observers, events, reporter, options};
  /// For loops outside the schedule.
  Scratch scratch;

 private:
  const Type& meet(const TypeKey& key);
};

}  // namespace orrery::detail
