// Types are summed throughout, since the order in which they are registered is no part of a world.

#include "orrery/host/checksum.hpp"

#include "schedule/app_state.hpp"
#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

std::uint64_t digest_counts(const WorldCore& core) {
  const EventCounts& events = core.events.counts();
  return digest(digest(core.storage.entities.alive_count(), events.emitted), events.cancelled);
}

/// Leaves out a resource that has its default value, since merely naming one registers it.
std::uint64_t digest_resources(const WorldCore& core, bool with_compound) {
  std::uint64_t sum = 0;
  for (const Type* type : core.registry.types()) {
    if (!is_resource(*type) || (!with_compound && has_compound_field(*type))) continue;
    if (type->layout().equal(core.storage.resource(*type), type->layout().defaults())) continue;
    sum += digest_resource(core.storage, *type);
  }
  return sum;
}

/// Game code may have kept a reference to any resource, so a tick digests them whole. One with a
/// compound field can be too large to read on that chance, except now and then.
std::uint64_t digest_resources_of_tick(const WorldCore& core) {
  constexpr std::uint64_t compound_period_ticks = 64;
  if (core.tick.number % compound_period_ticks == 0) return digest_resources(core, true);
  return digest_resources(core, false) + core.checksum.compound_resource_changes();
}

void add_queued(WriteDigest& writes, CommandBuffer& buffer, std::span<const Command> commands) {
  for (const Command& command : commands) {
    std::uint64_t value = digest(static_cast<std::uint64_t>(command.op), command.target.id());
    for (const ComponentRef& ref : buffer.refs(command)) {
      value = digest(digest(value, digest(ref.type->name())), digest_fields(ref));
    }
    writes.add(WriteDigest::Op::queue, command.entity.id(), nullptr, value);
  }
}

/// Credits observers with the changes that they have queued, which a later record will apply.
void credit_queued(WorldCore& core) {
  ObserverQueue& queue = core.mutations.observer_queue();
  for (std::size_t range = 0; range < queue.ranges.size(); ++range) {
    const ChecksumBuilder::Scope scope(core.checksum, ChecksumBuilder::Kind::observer,
                                       *queue.ranges[range].second);
    add_queued(*current_write_digest, queue.buffer, queue.commands_of(range, range + 1));
  }
}

/// Digests a link with the links before it in its two lists, which fixes the order of both.
std::uint64_t digest_link(const Type& type, RelationEntry& link) {
  std::uint64_t state = digest(link.source.id(), link.target.id());
  for (const Direction direction : {Direction::outgoing, Direction::incoming}) {
    const RelationEntry* const previous = link.neighbours(direction).previous;
    state = digest(state, previous == nullptr ? 0 : previous->other_end(direction).id());
  }
  return digest(state, digest_fields(type, link.record()));
}

/// Digests a type's sparse values, links or waiting events. Returns 0 if it has none.
std::uint64_t digest_records(const WorldCore& core, const Type& type) {
  std::uint64_t sum = 0;
  if (is_sparse(type)) {
    core.storage.sparse(type).each([&](SparseEntry& entry) {
      if (!core.storage.entities.alive(entry.owner)) return;
      sum += digest(entry.owner.id(), digest_fields(type, entry.record()));
    });
  } else if (is_relation(type)) {
    core.storage.relations(type).each([&](RelationEntry& link) { sum += digest_link(type, link); });
  } else if (is_message(type)) {
    EventBatch& waiting = core.events.of(type).writable();
    for (std::size_t index = 0; index < waiting.size(); ++index) {
      sum += digest(index,
                    digest_fields(type, waiting.record(index), waiting.origin(index).sender.id()));
    }
  }
  return sum == 0 ? 0 : digest(digest(type.name()), sum);
}

std::uint64_t digest_value(const Value& value, std::uint64_t seed) {
  return digest(digest(digest(value.type().name()), seed),
                digest_fields(value.type(), value.record()));
}

std::uint64_t digest_link(const EntityGroup::Link& link) {
  return digest_value(link.value, digest(link.source.id(), link.target.id()));
}

std::uint64_t digest_group(const EntityGroup& group) {
  std::uint64_t sum = 0;
  for (const auto& [entity, components] : group.members) {
    for (const Value& component : components) sum += digest_value(component, entity.id());
  }
  for (const EntityGroup::Link& link : group.links) sum += digest_link(link);
  for (const EntityGroup::Timer& timer : group.timers) {
    sum += digest_value(timer.event, static_cast<std::uint64_t>(timer.id));
  }
  return sum;
}

/// Digests what is on its way to or from other worlds. Returns 0 if nothing is.
std::uint64_t digest_messages(const WorldCore& core) {
  std::uint64_t sum = 0;
  for (const auto& [world, queue] : core.outbox.queues()) {
    for (const OutgoingMessage& message : queue.messages) {
      sum += digest(digest_value(message.value, digest(digest(world), message.id)),
                    digest_group(message.group));
    }
  }
  for (const auto& [end, link] : core.outbox.waiting_links) sum += digest_link(link);
  for (const auto& [arrival, message] : core.incoming.waiting) {
    sum += digest(digest(digest(message.from), arrival), digest_group(message.group));
  }
  return sum;
}

}  // namespace
}  // namespace orrery::detail

namespace orrery::host {

using namespace detail;

// A tick digests resources whole. A write runs only observers, and writes are many, so it digests
// the changes to those that they asked for.
Checksum checksum_of_changes(App& app, const std::function<void()>& change) {
  WorldCore& core = AppState::of(app).core;
  const std::uint64_t tick = core.tick.number;
  core.checksum.begin();
  try {
    const ChecksumBuilder::Scope unnamed(core.checksum, ChecksumBuilder::Kind::system, "");
    change();
    credit_queued(core);
  } catch (...) {
    core.checksum.abandon();
    throw;
  }
  Checksum checksum = core.checksum.finish();
  const std::uint64_t resources =
      core.tick.number == tick ? core.checksum.resource_changes() : digest_resources_of_tick(core);
  checksum.total = digest(digest(checksum.total, resources), digest_counts(core));
  return checksum;
}

std::uint64_t checksum_of_world(const App& app) {
  AppState& state = AppState::of(app);
  WorldCore& core = state.core;
  std::vector<RowRange> chunks;
  for (const auto& archetype : core.storage.archetypes.all()) {
    for (const auto& chunk : archetype->chunks()) chunks.push_back({chunk.get(), 0, chunk->size});
  }
  std::vector<SpawnsDigest> digests(chunks.size());
  state.schedule.parallel_for(chunks.size(),
                              [&](std::size_t i) { digests[i] = digest_spawns(chunks[i]); });
  WriteDigest writes(false);
  for (const SpawnsDigest spawns : digests) writes.add_spawns(spawns);
  CommandBuffer& queued = core.mutations.observer_queue().buffer;
  add_queued(writes, queued, queued.commands());
  std::uint64_t records = digest_resources(core, /*with_compound=*/true) +
                          digest_timers(core.storage.timers) + digest_messages(core);
  for (const Type* type : core.registry.types()) records += digest_records(core, *type);
  return digest(digest(writes.value(), records), digest_counts(core));
}

}  // namespace orrery::host
