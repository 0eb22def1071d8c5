#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "world/command_playback.hpp"
#include "world/observer_queue.hpp"

namespace orrery::detail {

/// Decides whether each change that comes through World is applied, queued or refused:
///
///   while systems run      refused, unless the system takes World&
///   inside an observer     queued for the next flush
///   inside a loop          queued for the loop's end if it would move rows, else applied
///   otherwise              applied
class DeferredMutations {
 public:
  DeferredMutations(const TypeRegistry& registry, Storage& storage, UndoLog& undo_log,
                    Observers& observers, EventQueues& events, Timers& timers,
                    ChecksumBuilder& checksum, FailureReporter& reporter,
                    const WorldOptions& options, const bool& format_1);

  /// Is set while systems that do not take World& are running.
  bool locked = false;
  void require_unlocked() const;
  /// Throws while systems run, and inside a handler, an observer, a loop or a flush. `what` names
  /// the operation for the message, as in "flush".
  void require_idle(const char* what) const;
  [[nodiscard]] bool in_observer() const { return observers_.current_observer() != nullptr; }
  [[nodiscard]] bool in_loop() const { return loops_ != 0; }
  [[nodiscard]] bool applies_immediately() const { return !locked && !deferring(); }
  void require_capacity(std::size_t count) const;
  void require_alive_or_reserved(std::span<const Entity> entities) const;

  // In the next functions, the types of `refs` must be resolved and of the right kinds.

  void spawn(std::span<Entity> entities, std::span<const ComponentRef> refs);
  std::size_t despawn(std::span<const Entity> entities);
  void set(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  void remove(std::span<const Entity> entities, const Type& type);
  void relate(Entity source, Entity target, const ComponentRef& ref);
  void unrelate(Entity source, Entity target, const Type& type);

  /// Runs `body` as a query's loop. The changes that it queued apply even if it throws.
  template <class Body>
  void loop(Body body) {
    begin_loop();
    try {
      body();
    } catch (...) {
      end_loop();
      throw;
    }
    const std::string failure = end_loop();
    if (!failure.empty()) throw Error(Error::Code::already_exists, failure);
  }

  /// Whether observers have queued changes for the next flush.
  [[nodiscard]] bool has_queued() const { return !observer_queue_->ranges.empty(); }
  void flush();
  [[nodiscard]] ObserverQueue& observer_queue() { return *observer_queue_; }

  [[nodiscard]] CommandPlayback& playback() { return playback_; }
  /// Only for changes that are known to apply at once.
  [[nodiscard]] ImmediateMutations& immediate() { return immediate_; }
  [[nodiscard]] std::vector<Entity> with_cascades(Entity entity) {
    return despawner_.with_cascades({&entity, 1});
  }

 private:
  [[nodiscard]] bool deferring() const { return loops_ != 0 || in_observer(); }
  [[nodiscard]] CommandBuffer& queue();
  [[nodiscard]] bool has_queued_change(Entity entity, const Type& type) const {
    return queued_in_loop_.contains({entity, &type});
  }
  void set_in_loop(Entity entity, std::span<const ComponentRef> refs, std::size_t row);
  /// Queues a relate or unrelate command if it must wait or be repeated later. Returns whether the
  /// caller should also apply it now.
  bool queue_link_if_needed(const Command& command, const ComponentRef& ref);
  void begin_loop();
  /// Returns why a queued change failed, which only a unique index can cause: the entity limit was
  /// checked when each spawn was queued.
  std::string end_loop();

  Storage& storage_;
  UndoLog& undo_log_;
  Observers& observers_;
  ChecksumBuilder& checksum_;
  FailureReporter& reporter_;
  const WorldOptions& options_;
  const bool& format_1_;
  ImmediateMutations immediate_;
  CommandBatcher batcher_;
  Despawner despawner_;
  CommandPlayback playback_;

  std::size_t loops_ = 0;
  CommandBuffer loop_queue_;
  /// `queued_in_loop_` holds the entity and type of each removal and link that waits for the loop's
  /// end. A later change to the same type of the same entity is applied now and queued as well, so
  /// that the queued removal cannot undo the later write.
  std::pmr::unsynchronized_pool_resource loop_memory_;
  std::pmr::set<std::pair<Entity, const Type*>> queued_in_loop_{&loop_memory_};
  std::vector<ComponentRef> immediate_refs_;
  std::vector<ComponentRef> deferred_refs_;

  std::unique_ptr<ObserverQueue> observer_queue_;
  /// Replaces `observer_queue_` during a flush, and is null until the flush ends.
  std::unique_ptr<ObserverQueue> spare_queue_;
};

}  // namespace orrery::detail
