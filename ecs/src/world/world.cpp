// World validates its arguments, and forwards each call to the member of WorldCore that handles it.

#include "orrery/world.hpp"

#include <forward_list>

#include "query/matcher.hpp"
#include "query/terms.hpp"
#include "schema/component_ref_fields.hpp"
#include "schema/errors.hpp"
#include "schema/validation.hpp"
#include "storage/hash.hpp"
#include "world/paths.hpp"
#include "world/world_core.hpp"

namespace orrery {
namespace {

using detail::ComponentRef;
using detail::Direction;
using detail::WorldCore;

void resolve_types(WorldCore& core, std::span<ComponentRef> refs) {
  for (ComponentRef& ref : refs) ref.type = &core.resolve(*ref.key);
}

/// Copies each value that `peek` found in a chunk, since the write may move that chunk's rows.
std::forward_list<Value> copy_out_of_chunks(const WorldCore& core, std::span<ComponentRef> refs) {
  std::forward_list<Value> copies;
  for (ComponentRef& ref : refs) {
    if (!core.storage.is_in_chunk(ref.record)) continue;
    ref.record = copies.emplace_front(*ref.type, ref.record).record();
  }
  return copies;
}

ComponentRef checked_ref(const Patch& patch, std::size_t rows) {
  for (const Patch::Entry& entry : patch.entries()) detail::require_rows(patch.type(), entry, rows);
  return detail::ref_to_patch(patch);
}

const detail::RelationStore& store_of(const WorldCore& core, const Type& type) {
  return core.storage.relations(detail::require_relation(core.registry.require_own(&type)));
}

std::vector<Entity> other_ends(const detail::RelationStore& store, Entity entity,
                               Direction direction) {
  std::vector<Entity> ends;
  ends.reserve(store.count(entity, direction));
  store.each_of(entity, direction, [&](const detail::RelationEntry& link) {
    ends.push_back(link.other_end(direction));
  });
  return ends;
}

detail::Matcher matcher_of(WorldCore& core, const Selector& selector) {
  detail::require_valid(selector, core.registry);
  return {core.storage, {selector}};
}

void emit_event(WorldCore& core, const Type& type, const void* record, Entity sender,
                std::shared_ptr<detail::ReceiptState> receipt) {
  core.mutations.require_unlocked();
  detail::EventQueue& queue =
      core.events.of(detail::require_message(core.registry.require_own(&type)));
  queue.emit(record, sender, std::move(receipt));
  if (core.transactions.open()) core.transactions.note_emit(queue);
}

Subscription subscribe(WorldCore& core, std::string name, const Trigger& trigger,
                       detail::Observers::Delivery delivery, detail::Observers::Callback callback) {
  core.mutations.require_unlocked();
  core.transactions.require_closed("subscribe an observer");
  if (trigger.on == Trigger::On::spawned || trigger.on == Trigger::On::despawned) {
    if (trigger.type != nullptr || trigger.target) {
      throw detail::invalid_argument(
          "an observer of spawns or despawns takes no type and no target");
    }
  } else {
    const Type& type = core.registry.require_own(trigger.type);
    trigger.on == Trigger::On::event ? detail::require_message(type)
                                     : detail::require_attachable(type);
    if (trigger.target) detail::require_relation(type);
  }
  return core.observers.add(std::move(name), core.registry.plugin, trigger, delivery,
                            std::move(callback));
}

}  // namespace

World::World(const WorldOptions& options)
    : owned_core_(std::make_unique<WorldCore>(options)),
      core_(owned_core_.get()),
      storage_(&core_->storage),
      locator_(&storage_->entities.locator()),
      types_by_key_index_(&core_->registry.by_key_index()) {}

World::World(World& world, SameWorld /*tag*/)
    : core_(world.core_),
      storage_(world.storage_),
      locator_(world.locator_),
      types_by_key_index_(world.types_by_key_index_) {}

World::~World() = default;

// Types.

const Type& World::define(const Schema& schema) { return core_->define({schema}); }
const Type& World::resolve(const detail::TypeKey& key) const { return core_->resolve(key); }
const Type& World::type(std::string_view name) const { return core_->registry.type(name); }
const Type* World::find_type(std::string_view name) const { return core_->registry.find(name); }
FieldRef World::field(std::string_view path) const { return core_->registry.field(path); }
std::span<const Type* const> World::types() const { return core_->registry.types(); }
const Bundle& World::bundle(std::string_view name) const { return core_->registry.bundle(name); }
std::span<const Bundle> World::bundles() const { return core_->registry.bundles(); }

void World::define_bundle(std::string_view name, std::span<ComponentRef> refs) {
  core_->mutations.require_unlocked();
  resolve_types(*core_, refs);
  Bundle defined{std::string(detail::unqualified(name))};
  for (const ComponentRef& ref : refs) {
    const auto earlier = std::ranges::find(defined.components, ref.type,
                                           [](const Value& value) { return &value.type(); });
    if (earlier == defined.components.end()) {
      defined.components.emplace_back(*ref.type, ref.record);
    } else {
      *earlier = Value(*ref.type, ref.record);
    }
  }
  core_->registry.add(std::move(defined));
}

// Entities.

void World::require_capacity(std::size_t count) const { core_->mutations.require_capacity(count); }

void World::spawn_refs(std::span<Entity> entities, std::span<ComponentRef> refs) {
  resolve_types(*core_, refs);
  const auto copies = copy_out_of_chunks(*core_, refs);
  core_->mutations.spawn(entities, refs);
}

std::vector<Entity> World::spawn_many(std::size_t count, std::span<const Patch> patches) {
  require_capacity(count);
  std::vector<ComponentRef> refs;
  std::forward_list<Patch> resolved;
  for (const Patch& patch : patches) {
    detail::require_component(core_->registry.require_own(&patch.type()));
    refs.push_back(checked_ref(patch, count));
    if (!patch.has_paths()) continue;
    Patch merged(patch.type());
    for (const ComponentRef& ref : refs) {
      if (ref.type == &patch.type()) merged.merge(*ref.patch);
    }
    refs.back().patch = &resolved.emplace_front(detail::resolve_paths(*storage_, {}, merged));
  }
  std::vector<Entity> entities(count);
  core_->mutations.spawn(entities, refs);
  return entities;
}

std::size_t World::despawn_many(std::span<const Entity> entities) {
  return core_->mutations.despawn(entities);
}

bool World::alive(Entity entity) const { return storage_->entities.alive(entity); }
std::size_t World::size() const { return storage_->entities.alive_count(); }

std::vector<const Type*> World::types_of(Entity entity) const {
  if (!alive(entity)) throw detail::not_alive(entity);
  std::vector<const Type*> held;
  for (const Type* candidate : types()) {
    const bool attachable = detail::is_component(*candidate) || detail::is_relation(*candidate);
    if (attachable && detail::entity_has(*storage_, *candidate, entity)) held.push_back(candidate);
  }
  std::ranges::sort(held, detail::ByName{});
  return held;
}

// Components.

bool World::has(Entity entity, const Type& type) const {
  return detail::entity_has(*storage_,
                            detail::require_attachable(core_->registry.require_own(&type)), entity);
}

Value World::get(Entity entity, const Type& type) const {
  detail::require_component(core_->registry.require_own(&type));
  if (!detail::entity_has(*storage_, type, entity)) detail::throw_missing(*storage_, type, entity);
  return storage_->value(entity, type);
}

Column World::gather(std::span<const Entity> entities, const FieldRef& field) const {
  detail::require_component(core_->registry.require_own(field.type));
  detail::require_field(field);
  return storage_->gather(entities, field);
}

void detail::require_immediate_writes(const World& world) {
  if (!WorldCore::of(world).mutations.in_observer()) return;
  throw detail::failed_precondition(
      "an observer cannot modify, since its writes are queued and a second would start from the "
      "same old value; use set, or emit an event");
}

void World::set_refs(Entity entity, std::span<ComponentRef> refs) {
  resolve_types(*core_, refs);
  const auto copies = copy_out_of_chunks(*core_, refs);
  core_->mutations.set({&entity, 1}, refs);
}

void World::set_many(std::span<const Entity> entities, const Patch& patch) {
  detail::require_component(core_->registry.require_own(&patch.type()));
  const ComponentRef ref = checked_ref(patch, entities.size());
  if (patch.has_paths() && !entities.empty()) {
    detail::require_immediate_writes(*this);
    for (const Entity entity : entities) {
      if (!alive(entity)) throw detail::not_alive(entity);
    }
    return set_many(entities, detail::resolve_paths(*storage_, entities, patch));
  }
  core_->mutations.set(entities, {&ref, 1});
}

void World::remove_many(std::span<const Entity> entities, const Type& type) {
  core_->mutations.remove(entities, detail::require_attachable(core_->registry.require_own(&type)));
}

// Relations.

void World::relate_record(Entity source, Entity target, const Type& type, const void* record) {
  core_->mutations.relate(source, target,
                          detail::ref_to_record(store_of(*core_, type).type(), record));
}

void World::unrelate(Entity source, Entity target, const Type& type) {
  core_->mutations.unrelate(source, target, store_of(*core_, type).type());
}

const void* World::find_relation(Entity source, Entity target, const Type& type) const {
  return detail::find_link(store_of(*core_, type), source, target);
}

std::optional<Value> World::relation(Entity source, Entity target, const Type& type) const {
  const void* const record = find_relation(source, target, type);
  return record == nullptr ? std::nullopt : std::optional(Value(type, record));
}

std::vector<Entity> World::targets(Entity source, const Type& type) const {
  return other_ends(store_of(*core_, type), source, Direction::outgoing);
}

std::vector<Entity> World::sources(Entity target, const Type& type) const {
  return other_ends(store_of(*core_, type), target, Direction::incoming);
}

// Resources.

Value World::resource(const Type& type) const {
  return {type, storage_->resource(detail::require_resource(core_->registry.require_own(&type)))};
}

// While systems share the world, they have borrowed the resources that they may write.
void detail::borrow_resource(WorldCore& core, const Type& type) {
  if (core.mutations.locked) return;
  core.checksum.borrow_resource(type);
  if (core.undo_log.recording) core.undo_log.save_resource(type);
}

void World::set_resource(const Patch& patch) {
  core_->mutations.require_unlocked();
  const Type& written = detail::require_resource(core_->registry.require_own(&patch.type()));
  if (patch.has_paths()) return set_resource(detail::resolve_paths(*storage_, {}, patch));
  detail::borrow_resource(*core_, written);
  detail::assign_to_record(storage_->resource(written), checked_ref(patch, 1));
}

// Queries.

std::vector<Entity> World::select(const Selector& selector) const {
  detail::Matcher matcher = matcher_of(*core_, selector);
  matcher.refresh();
  return matcher.list(core_->scratch, detail::Matcher::Evaluation::batched);
}

bool World::matches(Entity entity, const Selector& selector) const {
  return matcher_of(*core_, selector).matches(entity, core_->scratch);
}

// Events.

void World::emit_record(const Type& type, const void* record, Entity sender) {
  emit_event(*core_, type, record, sender, nullptr);
}

Receipt World::emit_tracked_record(const Type& type, const void* record, Entity sender) {
  auto state = std::make_shared<detail::ReceiptState>();
  emit_event(*core_, type, record, sender, state);
  return Receipt(std::move(state));
}

// Timers.

TimerId World::set_timer(const Type& type, const void* event, TimerDelay delay, bool repeats,
                         Entity owner) {
  if (!core_->registry.plugin.empty()) {
    throw detail::failed_precondition(
        "a build function cannot set a timer, since a stored world would replace it; use a "
        "start-up system or an upgrade step");
  }
  core_->mutations.require_alive_or_reserved({&owner, owner ? 1U : 0U});
  return core_->timers.set(type, event, delay, repeats, owner);
}

bool World::cancel(TimerId timer) {
  core_->mutations.require_unlocked();
  return core_->timers.cancel(timer);
}

std::optional<TimerDelay> World::remaining(TimerId timer) const {
  return core_->timers.remaining(timer);
}

// Observers.

Subscription World::on_spawned(std::string name, std::function<void(World&, Entity)> observer) {
  return observe_rows(std::move(name), {Trigger::On::spawned},
                      [this, call = std::move(observer)](const Notification& row) {
                        call(*this, row.entities[0]);
                      });
}

Subscription World::on_despawned(std::string name, std::function<void(World&, Entity)> observer) {
  return observe_rows(std::move(name), {Trigger::On::despawned},
                      [this, call = std::move(observer)](const Notification& row) {
                        call(*this, row.entities[0]);
                      });
}

Subscription World::observe(std::string name, const Trigger& trigger,
                            std::function<void(const Notification&)> observer) {
  return subscribe(*core_, std::move(name), trigger, detail::Observers::Delivery::batched,
                   std::move(observer));
}

Subscription World::observe_rows(std::string name, const Trigger& trigger,
                                 std::function<void(const Notification&)> observer) {
  return subscribe(*core_, std::move(name), trigger, detail::Observers::Delivery::per_row,
                   std::move(observer));
}

void World::unsubscribe(Subscription subscription) {
  core_->mutations.require_unlocked();
  core_->transactions.require_closed("unsubscribe an observer");
  core_->observers.remove(subscription);
}

// Maintenance.

void World::flush() { core_->mutations.flush(); }

void World::reclaim() {
  core_->mutations.require_unlocked();
  core_->transactions.require_closed("reclaim");
  storage_->reclaimer.reclaim(core_->options.reclaimed_per_tick);
}

const Tick& World::tick() const { return core_->tick; }
const WorldOptions& World::options() const { return core_->options; }

WorldStats World::stats() const {
  WorldStats stats{.entities = size(),
                   .archetypes = storage_->archetypes.all().size(),
                   .timers = storage_->timers.size(),
                   .chunk_memory_bytes = storage_->archetypes.arena().bytes_in_use(),
                   .reclamation_epochs = storage_->reclaimer.sealed_epochs(),
                   .events_emitted = core_->events.counts().emitted,
                   .events_cancelled = core_->events.counts().cancelled,
                   .events_dropped = core_->events.counts().dropped,
                   .commands_skipped = core_->mutations.playback().skipped,
                   .observer_failures = core_->reporter.observer_failures};
  for (const Type* counted : types()) {
    if (detail::is_sparse(*counted)) stats.sparse_components += storage_->sparse(*counted).size();
    if (detail::is_relation(*counted)) stats.relations += storage_->relations(*counted).size();
  }
  return stats;
}

std::uint64_t World::hash() const {
  return detail::hash_of(*storage_, types()) + core_->assets.hash();
}

}  // namespace orrery
