#pragma once

#include "orrery/world.hpp"
#include "query/scratch.hpp"
#include "schema/type_registry.hpp"
#include "storage/storage.hpp"
#include "world/deferred_mutations.hpp"
#include "world/event_queues.hpp"
#include "world/failure_reporter.hpp"
#include "world/fast_path_cache.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

class QueryState;

/// How far a query has seen changes, or 0.
[[nodiscard]] std::uint32_t changes_seen(const QueryState& query);
void set_changes_seen(QueryState& query, std::uint32_t seen);

/// The parts that a World is a front on.
struct WorldCore {
  explicit WorldCore(const WorldOptions& given);

  [[nodiscard]] static WorldCore& of(const World& world) { return *world.core_; }

  /// Registers the type unless it is known.
  const Type& define(TypeDefinition definition);
  const Type& resolve(const TypeKey& key) {
    const Type* const known = registry.find_cached(key);
    return known != nullptr ? *known : resolve_uncached(key);
  }

  const WorldOptions options;
  Tick tick;
  FailureReporter reporter;
  TypeRegistry registry{options};
  Storage storage{options.chunk_bytes};
  EventQueues events;
  Observers observers{storage, reporter};
  DeferredMutations mutations{registry, storage, observers, events, reporter, options};
  FastPathCache fast_path;
  /// For loops outside the schedule.
  Scratch scratch;
  /// Those that build functions made, whose places in the changes belong to the world's state. Each
  /// is named for its plugin and for how many that had made before.
  std::map<std::string, std::weak_ptr<QueryState>> kept_queries;

 private:
  const Type& resolve_uncached(const TypeKey& key);
};

}  // namespace orrery::detail
