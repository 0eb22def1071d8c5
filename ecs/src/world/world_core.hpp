#pragma once

#include "orrery/host/format.hpp"
#include "orrery/secure_random.hpp"
#include "orrery/world.hpp"
#include "query/scratch.hpp"
#include "schema/type_registry.hpp"
#include "storage/storage.hpp"
#include "world/asset_store.hpp"
#include "world/checksum_builder.hpp"
#include "world/deferred_mutations.hpp"
#include "world/event_queues.hpp"
#include "world/failure_reporter.hpp"
#include "world/fast_path_cache.hpp"
#include "world/incoming_messages.hpp"
#include "world/observers.hpp"
#include "world/transaction_manager.hpp"

namespace orrery::detail {

class QueryState;

/// Returns the value of the query's change cursor, or 0 if it has none.
[[nodiscard]] std::uint32_t changes_seen(const QueryState& query);
void set_changes_seen(QueryState& query, std::uint32_t seen);

/// The implementation behind a World.
struct WorldCore {
  explicit WorldCore(const WorldOptions& given);

  [[nodiscard]] static WorldCore& of(const World& world) { return *world.core_; }

  /// Registers the type unless it is known.
  const Type& define(TypeDefinition definition);
  const Type& resolve(const TypeKey& key) {
    const Type* const known = registry.find_cached(key);
    return known != nullptr ? *known : resolve_uncached(key);
  }
  /// Returns the member's field, or its first if it has several.
  FieldRef resolve(const MemberKey& member);

  /// Timers wait, and are not lost, while nothing could take them: their handler is disabled, the
  /// host refuses their type, or no plugin names it any more.
  [[nodiscard]] bool holds_back_timers(const Type& type) const {
    const EventQueue& queue = events.of(type);
    return (queue.has_handler() && !*queue.handler_enabled) || queue.refused ||
           !registry.has_struct(type);
  }

  const WorldOptions options;
  Tick tick;
  /// Ticks in a simulated second, which an App sets.
  double tick_rate = 60;
  WorldSecret secret{};
  /// Set while a record of format 1 is replayed. Every difference from today's rules tests it.
  bool format_1 = false;
  /// While a handler runs, or observers react to it, the culprit of the event that it handles. The
  /// events and timers that they make keep it.
  Entity cause;
  FailureReporter reporter;
  AssetStore assets;
  TypeRegistry registry{options};
  Storage storage{options.chunk_bytes, format_1};
  EventQueues events{cause, format_1};
  ChecksumBuilder checksum{storage};
  Observers observers{storage, checksum, reporter};
  UndoLog undo_log{storage};
  Timers timers{storage.timers, undo_log, options, tick, tick_rate, cause};
  DeferredMutations mutations{registry, storage,  undo_log, observers, events,
                              timers,   checksum, reporter, options,   format_1};
  Outbox outbox{storage, options};
  IncomingMessages incoming;
  TransactionManager transactions{storage, undo_log, observers, outbox};
  FastPathCache fast_path;
  /// How many placeholder numbers the phases so far have used up. PlaceholderResolver keeps it.
  std::uint64_t placeholders_used = 0;
  /// The scratch memory for queries that run outside the schedule.
  Scratch scratch;
  /// The queries that build functions made, whose change cursors are saved in the image. Each is
  /// named by its plugin and by its index among that plugin's queries.
  std::map<std::string, std::weak_ptr<QueryState>> kept_queries;
  /// The number of each plugin's kept queries.
  std::map<std::string, std::size_t> kept_query_counts;

 private:
  const Type& resolve_uncached(const TypeKey& key);
};

}  // namespace orrery::detail
