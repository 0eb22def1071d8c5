#pragma once

#include "orrery/world.hpp"
#include "query/scratch.hpp"
#include "schema/registry.hpp"
#include "storage/storage.hpp"
#include "world/event_queues.hpp"
#include "world/gate.hpp"
#include "world/observers.hpp"
#include "world/reporter.hpp"
#include "world/shortcut_cache.hpp"

namespace orrery::detail {

class QueryState;

/// How far a query has seen changes, or 0.
[[nodiscard]] std::uint32_t changes_seen(const QueryState& query);
void set_changes_seen(QueryState& query, std::uint32_t seen);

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
  ShortcutCache shortcuts;
  /// For loops outside the schedule.
  Scratch scratch;
  /// Those that build functions made, whose places in the changes belong to the world's state. Each
  /// is named for its plugin and for how many that had made before.
  std::map<std::string, std::weak_ptr<QueryState>> kept_queries;

 private:
  const Type& meet(const TypeKey& key);
};

}  // namespace orrery::detail
