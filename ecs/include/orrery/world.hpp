#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/detail/asset.hpp"
#include "orrery/detail/fast_path.hpp"
#include "orrery/detail/modifier.hpp"
#include "orrery/error.hpp"
#include "orrery/field_index.hpp"
#include "orrery/observer.hpp"
#include "orrery/patch.hpp"
#include "orrery/receipt.hpp"
#include "orrery/selector.hpp"
#include "orrery/tick.hpp"
#include "orrery/timer.hpp"
#include "orrery/world_options.hpp"
#include "orrery/world_stats.hpp"

namespace orrery {

class World;

namespace detail {

/// Throws inside an observer, whose writes are queued.
void require_immediate_writes(const World& world);
/// Has what is written through a reference to the resource go into the checksum, and be undone with
/// an open transaction.
void borrow_resource(WorldCore& core, const Type& type);
}  // namespace detail

template <class T>
class Lookup;
template <class Item>
class Query;

/// Entities, their components and relations, resources, events, timers and observers. One thread
/// uses it at a time. A call that is refused throws Error and changes nothing.
///
/// Changes apply at once, with two exceptions. Inside a query's loop, spawns, despawns and adding
/// or removing table components wait for the loop to end. Inside an observer, every change to an
/// entity waits for the next flush. In both, spawn returns the real handle, which later calls
/// accept although it is not alive yet.
class World {
 public:
  explicit World(const WorldOptions& options = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  // Types. Any typed call registers its types; define does so ahead of need, for clients, and is
  // how a bundle becomes known by name.

  template <class... T>
  void define();
  /// Repeating a definition does nothing. A different one under the same name is refused.
  const Type& define(const Schema& schema);

  template <class T>
  [[nodiscard]] const Type& type() const {
    const std::uint32_t key_index = detail::key_of<T>.key_index.load(std::memory_order_relaxed);
    const Type* const known =
        key_index < types_by_key_index_->size() ? (*types_by_key_index_)[key_index] : nullptr;
    return known != nullptr ? *known : resolve(detail::key_of<T>);
  }
  /// Throws for an unknown name and suggests a near match, as `field` and `bundle` do.
  [[nodiscard]] const Type& type(std::string_view name) const;
  [[nodiscard]] const Type* find_type(std::string_view name) const;
  /// Finds a field by its type's name and its own, as in "Transform.position.x", or a part of one,
  /// as in "Bag.slots.3.count".
  [[nodiscard]] FieldRef field(std::string_view path) const;
  [[nodiscard]] std::span<const Type* const> types() const;
  [[nodiscard]] const Bundle& bundle(std::string_view name) const;
  [[nodiscard]] std::span<const Bundle> bundles() const;

  // Entities.

  /// Spawns an entity from components and bundles. If a component occurs twice, the later one wins.
  template <class... T>
  Entity spawn(const T&... components) {
    if constexpr (detail::all_stored_by_field(detail::ComponentsOf<T...>{})) {
      detail::SpawnedRow row = detail::try_spawn_row(*core_, detail::component_keys<T...>);
      if (row.data != nullptr) [[likely]] {
        (detail::store_next(row, components), ...);
        return row.entity;
      }
    }
    Entity entity;
    spawn_refs({&entity, 1}, detail::ComponentRefs(components...).span());
    return entity;
  }
  /// `make(k)` gives the component or bundle of the k-th entity.
  template <std::invocable<std::size_t> Make>
  std::vector<Entity> spawn_many(std::size_t count, Make make);
  /// Spawns `entities.size()` identical entities, and writes their handles to `entities`.
  template <class... T>
  void spawn_into(std::span<Entity> entities, const T&... components) {
    spawn_refs(entities, detail::ComponentRefs(components...).span());
  }
  /// Each patch adds its component to every entity. A later patch of the same type overrides the
  /// fields that it sets.
  std::vector<Entity> spawn_many(std::size_t count, std::span<const Patch> patches);

  /// Returns whether the entity was alive.
  bool despawn(Entity entity) { return detail::despawn_one(*core_, entity); }
  /// Skips repeated and dead entities. Returns the number despawned, including cascades.
  std::size_t despawn_many(std::span<const Entity> entities);

  [[nodiscard]] bool alive(Entity entity) const;
  [[nodiscard]] std::size_t size() const;
  /// Lists the entity's component and relation types, sorted by name.
  [[nodiscard]] std::vector<const Type*> types_of(Entity entity) const;

  // Components. A call that would change a dead entity throws.

  /// T is a component, or a relation to any target.
  template <class T>
  [[nodiscard]] bool has(Entity entity) const {
    return has(entity, type<T>());
  }
  [[nodiscard]] bool has(Entity entity, const Type& type) const;

  /// Returns a copy. Throws if the entity lacks the component.
  template <class T>
  [[nodiscard]] T get(Entity entity) const {
    return detail::read<T>(*locator_, type<T>(), entity);
  }
  template <class T>
  [[nodiscard]] std::optional<T> try_get(Entity entity) const {
    return detail::try_read<T>(*locator_, type<T>(), entity);
  }
  /// Returns a Lookup, which is faster for many reads of one component, since it finds the type
  /// only once.
  template <class T>
  [[nodiscard]] Lookup<const T> lookup() const {
    return {*storage_, *locator_, type<T>()};
  }
  /// Returns the address of a component that is sparse or stored whole, or null. A sparse one stays
  /// there until it is removed, and a whole one until any entity gains or loses a table component,
  /// is spawned or is despawned.
  template <class T>
  [[nodiscard]] const T* peek(Entity entity) const {
    return detail::find_record<T>(*locator_, type<T>(), entity);
  }
  [[nodiscard]] Value get(Entity entity, const Type& type) const;
  /// Reads one field of each entity. Every entity must have the field's component.
  [[nodiscard]] Column gather(std::span<const Entity> entities, const FieldRef& field) const;

  /// Adds or overwrites components and bundles.
  template <class... T>
  void set(Entity entity, const T&... components) {
    if constexpr (sizeof...(T) == 1) {
      if (try_fast_set(entity, components...)) [[likely]] {
        return;
      }
    }
    set_refs(entity, detail::ComponentRefs(components...).span());
  }
  void set_many(std::span<const Entity> entities, const Patch& patch);

  /// Calls `change(T&)` on a copy, and sets the result. An observer may not call this, since its
  /// writes are queued and a second modify would start from the same old value.
  template <class T, class Function>
  void modify(Entity entity, Function change) {
    detail::require_immediate_writes(*this);
    T value = get<T>(entity);
    detail::call_modifier(change, value);
    set(entity, value);
  }

  /// Removes T, which is a component, a bundle, or a relation to any target. Nothing happens if the
  /// entity lacks it.
  template <class T>
  void remove(Entity entity) {
    [&]<class... C>(detail::Types<C...>) {
      (this->remove_one<C>(entity), ...);
    }(detail::ComponentsOf<T>{});
  }
  void remove_many(std::span<const Entity> entities, const Type& type);

  // Relations. Targets and sources come in the order in which they were related.

  /// Adds the relation, or overwrites its value. Throws if either end is dead.
  template <class R>
  void relate(Entity source, Entity target, const R& value = {}) {
    static_assert(detail::Relation<R>, "describe this type with ORRERY_RELATION");
    relate_record(source, target, type<R>(), &value);
  }
  void relate(Entity source, Entity target, const Value& value) {
    relate_record(source, target, value.type(), value.record());
  }
  template <class R>
  void unrelate(Entity source, Entity target) {
    unrelate(source, target, type<R>());
  }
  void unrelate(Entity source, Entity target, const Type& type);

  template <class R>
  [[nodiscard]] std::optional<R> relation(Entity source, Entity target) const {
    const void* record = find_relation(source, target, type<R>());
    if (record == nullptr) return std::nullopt;
    return detail::copy_of(*static_cast<const R*>(record));
  }
  [[nodiscard]] std::optional<Value> relation(Entity source, Entity target, const Type& type) const;
  template <class R>
  [[nodiscard]] std::vector<Entity> targets(Entity source) const {
    return targets(source, type<R>());
  }
  [[nodiscard]] std::vector<Entity> targets(Entity source, const Type& type) const;
  template <class R>
  [[nodiscard]] std::vector<Entity> sources(Entity target) const {
    return sources(target, type<R>());
  }
  [[nodiscard]] std::vector<Entity> sources(Entity target, const Type& type) const;

  // Resources. A resource exists, with its defaults, as soon as its type is registered.

  template <class R>
  [[nodiscard]] const R& resource() const {
    using Bare = std::remove_const_t<R>;
    static_assert(detail::HasRole<Bare, detail::Role::resource>,
                  "describe this type with ORRERY_RESOURCE");
    return *static_cast<const R*>(detail::resource_record(*storage_, type<Bare>()));
  }
  /// A transaction copies the resource, to undo what is written. `resource<const R>()` only reads.
  template <class R>
  [[nodiscard]] R& resource() {
    const R& value = std::as_const(*this).resource<R>();
    if constexpr (!std::is_const_v<R>) detail::borrow_resource(*core_, type<R>());
    return const_cast<R&>(value);
  }
  [[nodiscard]] Value resource(const Type& type) const;
  void set_resource(const Patch& patch);

  /// Returns an asset that App::asset has named. The reference lasts until the asset is replaced,
  /// which happens only between ticks.
  template <class T>
  [[nodiscard]] const T& asset() const {
    return *static_cast<const T*>(detail::asset_object(*this, detail::asset_key<T>));
  }

  // Queries, in the order of archetype creation, chunk and row. The typed ones are in query.hpp.

  template <class Item = Entity>
  [[nodiscard]] Query<Item> query();
  /// Matches the entities that have a bundle's components, and yields accessors. A is the bundle,
  /// or a struct derived from its Accessor.
  template <class A>
  [[nodiscard]] auto query_as();
  [[nodiscard]] std::vector<Entity> select(const Selector& selector) const;
  [[nodiscard]] bool matches(Entity entity, const Selector& selector) const;

  // Indexes, each on one member of a component, such as `&Account::name`. FieldIndex describes the
  // searches, which throw if the member has no index.

  template <auto Member>
  void index() {
    add_index(detail::indexed_member<Member>(), false);
  }
  /// Adds an index that also refuses any write which would give two entities one value.
  template <auto Member>
  void unique_index() {
    add_index(detail::indexed_member<Member>(), true);
  }
  template <auto Member>
  [[nodiscard]] Entity find(const IndexValue<Member>& value) const {
    return field_index<Member>().find(value);
  }
  /// Whether an entity has the value, or one that is in transit holds it in a unique index.
  template <auto Member>
  [[nodiscard]] bool taken(const IndexValue<Member>& value) const {
    return field_index<Member>().taken(value);
  }
  template <auto Member>
  [[nodiscard]] std::vector<Entity> find_all(const IndexValue<Member>& value) const {
    return field_index<Member>().find_all(value);
  }
  template <auto Member>
  [[nodiscard]] std::vector<Entity> range(const IndexValue<Member>& low,
                                          const IndexValue<Member>& high,
                                          std::size_t limit = FieldIndex<Member>::no_limit) const {
    return field_index<Member>().range(low, high, limit);
  }
  template <auto Member>
  [[nodiscard]] std::vector<Entity> top(std::size_t count) const {
    return field_index<Member>().top(count);
  }
  template <auto Member>
  [[nodiscard]] std::vector<Entity> bottom(std::size_t count) const {
    return field_index<Member>().bottom(count);
  }

  // Events, which handlers and systems get in the next tick, with the entity that they were sent
  // for.

  template <class E>
  void emit(const E& event, Entity sender = {}) {
    emit_record(event_type<E>(), &event, sender);
  }
  template <class Range>
  void emit_many(const Range& events) {
    using E = std::remove_cvref_t<decltype(*std::begin(events))>;
    const Type& emitted = event_type<E>();
    for (const E& event : events) emit_record(emitted, &event, {});
  }
  template <class E>
  [[nodiscard]] Receipt emit_tracked(const E& event, Entity sender = {}) {
    return emit_tracked_record(event_type<E>(), &event, sender);
  }
  void emit(const Value& event, Entity sender = {}) {
    emit_record(event.type(), event.record(), sender);
  }
  [[nodiscard]] Receipt emit_tracked(const Value& event, Entity sender = {}) {
    return emit_tracked_record(event.type(), event.record(), sender);
  }

  // Timers, which deliver an event at the start of a later tick. Their time is simulated, and is
  // rounded to whole ticks, of which there is at least one. A timer is cancelled when its owner is
  // despawned.

  template <class E>
  TimerId after(TimerDelay delay, const E& event, Entity owner = {}) {
    return set_timer(event_type<E>(), &event, delay, false, owner);
  }
  template <class E>
  TimerId every(TimerDelay period, const E& event, Entity owner = {}) {
    return set_timer(event_type<E>(), &event, period, true, owner);
  }
  /// Returns whether the timer was waiting.
  bool cancel(TimerId timer);
  /// Returns the time until the next delivery, or nothing if the timer is not waiting.
  [[nodiscard]] std::optional<TimerDelay> remaining(TimerId timer) const;

  // Observers, called in the order of subscription. An observer that throws is reported by name,
  // and the change still completes.

  /// Calls `observer(World&, Entity)` after each spawn, before the entity's on_add observers.
  Subscription on_spawned(std::string name, std::function<void(World&, Entity)> observer);
  /// Calls `observer(World&, Entity)` at each despawn, after the entity's on_remove observers and
  /// while the entity can still be read.
  Subscription on_despawned(std::string name, std::function<void(World&, Entity)> observer);
  /// These call `observer(World&, const Change<T>&)` when the component or relation T is added or
  /// removed. `target` restricts a relation to one target.
  template <class T, class Observer>
  Subscription on_add(std::string name, Observer observer, std::optional<Entity> target = {}) {
    return on_change<T>(std::move(name), {Trigger::On::added, &type<T>(), target},
                        std::move(observer));
  }
  template <class T, class Observer>
  Subscription on_remove(std::string name, Observer observer, std::optional<Entity> target = {}) {
    return on_change<T>(std::move(name), {Trigger::On::removed, &type<T>(), target},
                        std::move(observer));
  }
  /// Calls `observer(World&, const E&)` at the end of the tick that read the event, unless the
  /// event was cancelled or failed.
  template <class E, class Observer>
  Subscription on_event(std::string name, Observer observer) {
    return observe_rows(std::move(name), {Trigger::On::event, &type<E>()},
                        [this, observer = std::move(observer)](const Notification& row) {
                          observer(*this, *static_cast<const E*>(row.records[0]));
                        });
  }
  /// Subscribes an untyped observer, which is notified of many rows at once.
  Subscription observe(std::string name, const Trigger& trigger,
                       std::function<void(const Notification&)> observer);
  /// Removes an observer. It is not called again, even by a notification that is under way.
  void unsubscribe(Subscription subscription);

  // Other worlds, to which a Transaction sends.

  /// The name by which other worlds know this one, or an empty string.
  [[nodiscard]] const std::string& name() const;
  /// Whether the entity has been handed off, and has no verdict yet. It is not alive meanwhile.
  [[nodiscard]] bool in_transit(Entity entity) const;
  /// The number of messages to that world which have no verdict yet.
  [[nodiscard]] std::size_t unanswered(std::string_view world) const;

  // Maintenance, which an App does in each tick.

  /// Applies the changes that observers have queued. Changes that are queued during the flush wait
  /// for the next one.
  void flush();
  /// Destroys the sparse components of dead entities, at most `reclaimed_per_tick` of them.
  void reclaim();

  [[nodiscard]] const Tick& tick() const;
  [[nodiscard]] const WorldOptions& options() const;
  [[nodiscard]] WorldStats stats() const;
  /// Digests every entity, value, relation, resource, timer and asset. Equal worlds have equal
  /// hashes, within one release, whatever the order of their types, archetypes and rows.
  [[nodiscard]] std::uint64_t hash() const;

 protected:
  struct SameWorld {};
  /// Makes a second handle to a world, which must outlive it.
  World(World& world, SameWorld tag);

  template <class E>
  [[nodiscard]] const Type& event_type() const {
    static_assert(detail::Message<E>, "describe this type with ORRERY_EVENT or ORRERY_INPUT");
    return type<E>();
  }

 private:
  friend struct detail::WorldCore;

  template <auto Member>
  [[nodiscard]] FieldIndex<Member> field_index() const {
    return FieldIndex<Member>(detail::index_of(*this, detail::indexed_member<Member>()));
  }
  void add_index(const detail::MemberKey& member, bool unique);
  [[nodiscard, gnu::cold]] const Type& resolve(const detail::TypeKey& key) const;
  void define_bundle(std::string_view name, std::span<detail::ComponentRef> refs);
  void require_capacity(std::size_t count) const;
  void spawn_refs(std::span<Entity> entities, std::span<detail::ComponentRef> refs);
  template <class T>
  bool try_fast_set(Entity entity, const T& component);
  template <class C>
  void remove_one(Entity entity);
  void set_refs(Entity entity, std::span<detail::ComponentRef> refs);
  void relate_record(Entity source, Entity target, const Type& type, const void* record);
  [[nodiscard]] const void* find_relation(Entity source, Entity target, const Type& type) const;
  void emit_record(const Type& type, const void* record, Entity sender);
  Receipt emit_tracked_record(const Type& type, const void* record, Entity sender);
  TimerId set_timer(const Type& type, const void* event, TimerDelay delay, bool repeats,
                    Entity owner);
  Subscription observe_rows(std::string name, const Trigger& trigger,
                            std::function<void(const Notification&)> observer);
  template <class T, class Observer>
  Subscription on_change(std::string name, const Trigger& trigger, Observer observer);

  /// Null in a second handle.
  std::unique_ptr<detail::WorldCore> owned_core_;
  detail::WorldCore* core_;
  detail::Storage* storage_;
  const detail::EntityLocator* locator_;
  /// The registry's cache of types, indexed by TypeKey::key_index.
  const std::vector<const Type*>* types_by_key_index_;
};

}  // namespace orrery

#include "orrery/detail/world_templates.hpp"
