#include "world/deferred_mutations.hpp"

#include "schema/errors.hpp"
#include "storage/uniqueness.hpp"

namespace orrery::detail {

DeferredMutations::DeferredMutations(const TypeRegistry& registry, Storage& storage,
                                     UndoLog& undo_log, Observers& observers, EventQueues& events,
                                     Timers& timers, ChecksumBuilder& checksum,
                                     FailureReporter& reporter, const WorldOptions& options,
                                     const bool& format_1)
    : storage_(storage),
      undo_log_(undo_log),
      observers_(observers),
      checksum_(checksum),
      reporter_(reporter),
      options_(options),
      format_1_(format_1),
      immediate_(storage, undo_log, observers),
      batcher_(storage, undo_log, observers),
      despawner_(storage, undo_log, observers),
      playback_(storage, immediate_, batcher_, despawner_, events, timers, options),
      loop_queue_(registry),
      observer_queue_(std::make_unique<ObserverQueue>(registry)),
      spare_queue_(std::make_unique<ObserverQueue>(registry)) {}

void DeferredMutations::require_unlocked() const {
  if (!locked) return;
  throw failed_precondition(
      "the world is shared with other systems just now; use Commands, Emitter and the other "
      "parameters, or take World& to run alone");
}

void DeferredMutations::require_idle(const char* what) const {
  require_unlocked();
  if (!deferring() && spare_queue_ && !undo_log_.recording) return;
  throw failed_precondition(std::string("cannot ") + what +
                            " inside a handler, an observer or a query's loop");
}

// An observer's spawns are checked against the entity count only when they apply, since the despawn
// that it observes may make room for them. An event's verdict is final before then, so the spawns
// for a tracked event are checked at once, and later spawns leave their room.
void DeferredMutations::require_capacity(std::size_t count) const {
  const EntityIndex& entities = storage_.entities;
  const bool later = in_observer() && !observers_.verdict_at_stake();
  const std::size_t present =
      later
          ? 0
          : entities.occupied_count() + (deferring() || !format_1_ ? entities.reserved_count() : 0);
  if (count > options_.max_entities || present + count > options_.max_entities) {
    throw too_many_entities(entities.occupied_count(), count, options_.max_entities);
  }
}

void DeferredMutations::require_alive_or_reserved(std::span<const Entity> entities) const {
  require_unlocked();
  for (const Entity entity : entities) {
    if (storage_.entities.alive(entity)) continue;
    if (!deferring() || !storage_.entities.reserved(entity)) throw not_alive(entity);
  }
}

CommandBuffer& DeferredMutations::queue() {
  return in_observer() ? observer_queue_->of(*observers_.current_observer()) : loop_queue_;
}

void DeferredMutations::spawn(std::span<Entity> entities, std::span<const ComponentRef> refs) {
  require_unlocked();
  require_capacity(entities.size());
  if (entities.empty()) return;
  if (!deferring()) return immediate_.spawn_new(entities, refs);
  if (!in_observer())
    require_unique(storage_, {.entities = entities, .refs = refs, .spawns = true});
  for (Entity& entity : entities) entity = immediate_.reserve();
  for (std::size_t row = 0; row < entities.size(); ++row) {
    queue().push({.op = Command::Op::spawn, .entity = entities[row]}, refs, row);
  }
}

std::size_t DeferredMutations::despawn(std::span<const Entity> entities) {
  require_unlocked();
  if (!deferring()) return despawner_.despawn(entities).despawned;
  std::size_t unspawned = 0;
  for (const Entity entity : entities) {
    const bool reserved = storage_.entities.reserved(entity);
    if (!reserved && !storage_.entities.alive(entity)) continue;
    queue().push({.op = Command::Op::despawn, .entity = entity});
    unspawned += reserved ? 1 : 0;
  }
  return unspawned + despawner_.with_cascades(entities).size();
}

void DeferredMutations::set(std::span<const Entity> entities, std::span<const ComponentRef> refs) {
  require_alive_or_reserved(entities);
  if (!deferring()) return immediate_.set(entities, refs);
  if (!in_observer()) require_unique(storage_, {entities, refs});
  for (std::size_t row = 0; row < entities.size(); ++row) {
    if (in_observer() || !storage_.entities.alive(entities[row])) {
      queue().push({.op = Command::Op::set, .entity = entities[row]}, refs, row);
    } else {
      set_in_loop(entities[row], refs, row);
    }
  }
}

void DeferredMutations::set_in_loop(Entity entity, std::span<const ComponentRef> refs,
                                    std::size_t row) {
  immediate_refs_.clear();
  deferred_refs_.clear();
  for (const ComponentRef& ref : refs) {
    const bool moves_row = is_table(*ref.type) && !entity_has(storage_, *ref.type, entity);
    if (!moves_row) immediate_refs_.push_back(ref);
    if (moves_row || has_queued_change(entity, *ref.type)) deferred_refs_.push_back(ref);
  }
  if (!deferred_refs_.empty()) {
    loop_queue_.push({.op = Command::Op::set, .entity = entity}, deferred_refs_, row);
  }
  immediate_.set_unchecked({&entity, 1}, immediate_refs_, row);
}

void DeferredMutations::remove(std::span<const Entity> entities, const Type& type) {
  require_alive_or_reserved(entities);
  if (!deferring()) return immediate_.remove(entities, type);
  const ComponentRef ref{.type = &type};
  for (const Entity entity : entities) {
    const bool now = !in_observer() && !is_table(type) && storage_.entities.alive(entity);
    if (!now || has_queued_change(entity, type)) {
      queue().push({.op = Command::Op::remove, .entity = entity}, {&ref, 1});
    }
    if (now) immediate_.remove({&entity, 1}, type);
    if (!now && !in_observer()) queued_in_loop_.emplace(entity, &type);
  }
}

bool DeferredMutations::queue_link_if_needed(const Command& command, const ComponentRef& ref) {
  if (!deferring()) return true;
  const bool now = !in_observer() && storage_.entities.alive(command.entity) &&
                   storage_.entities.alive(command.target);
  if (!now || has_queued_change(command.entity, *ref.type)) queue().push(command, {&ref, 1});
  if (!now && !in_observer()) queued_in_loop_.emplace(command.entity, ref.type);
  return now;
}

void DeferredMutations::relate(Entity source, Entity target, const ComponentRef& ref) {
  require_alive_or_reserved({{source, target}});
  if (queue_link_if_needed({.op = Command::Op::relate, .entity = source, .target = target}, ref)) {
    immediate_.relate(source, target, ref);
  }
}

void DeferredMutations::unrelate(Entity source, Entity target, const Type& type) {
  require_alive_or_reserved({&source, 1});
  if (!storage_.entities.alive(target) && !storage_.entities.reserved(target)) return;
  if (queue_link_if_needed({.op = Command::Op::unrelate, .entity = source, .target = target},
                           {.type = &type})) {
    immediate_.unrelate(source, target, type);
  }
}

// A loop inside an observer needs no queue of its own, since all of an observer's changes are
// queued anyway.
void DeferredMutations::begin_loop() {
  require_unlocked();
  if (!in_observer() && loops_++ == 0) storage_.pin_sparse_values();
}

std::string DeferredMutations::end_loop() {
  if (in_observer() || --loops_ != 0) return {};
  storage_.unpin_sparse_values();
  queued_in_loop_.clear();
  std::string failure = playback_.play(loop_queue_, loop_queue_.commands());
  loop_queue_.clear();
  return failure;
}

void DeferredMutations::flush() {
  require_idle("flush");
  if (!has_queued()) return;
  auto flushing = std::exchange(observer_queue_, std::move(spare_queue_));
  auto& [buffer, ranges] = *flushing;
  for (std::size_t first = 0, last = 1; first < ranges.size(); first = last++) {
    const std::string& name = *ranges[first].second;
    // A restore makes a range of each command. They are joined again, since despawns that apply
    // together leave the rows in another order than despawns that apply one by one.
    while (!format_1_ && last < ranges.size() && *ranges[last].second == name) ++last;
    const ChecksumBuilder::Scope writes(checksum_, ChecksumBuilder::Kind::observer, name);
    const std::string failure = playback_.play(buffer, flushing->commands_of(first, last));
    if (!failure.empty()) reporter_.report({Failure::Source::observer, name, failure});
  }
  flushing->clear();
  spare_queue_ = std::move(flushing);
}

}  // namespace orrery::detail
