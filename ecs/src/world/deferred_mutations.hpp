// Every change that comes through World passes here, and is applied, queued or refused:
//
//   while systems run      refused, unless the system has the whole world
//   inside an observer     queued for the next flush
//   inside a loop          queued for the loop's end if it would move rows, else applied
//   otherwise              applied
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

class DeferredMutations {
 public:
  DeferredMutations(const TypeRegistry& registry, Storage& storage, Observers& observers,
                    EventQueues& events, FailureReporter& reporter, const WorldOptions& options);

  /// Set while systems share the world.
  bool locked = false;
  void require_unlocked() const;
  /// Throws unless changes would apply at once. `what` is "flush" or the like.
  void require_idle(const char* what) const;
  [[nodiscard]] bool in_observer() const { return observers_.current_observer() != nullptr; }
  [[nodiscard]] bool in_loop() const { return loops_ != 0; }
  /// Whether changes apply at once.
  [[nodiscard]] bool applies_immediately() const { return !locked && !deferring(); }
  void require_capacity(std::size_t count) const;

  // The parts' types are resolved, and of the right kinds.

  void spawn(std::span<Entity> entities, std::span<const ComponentRef> refs);
  std::size_t despawn(std::span<const Entity> entities);
  void set(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  void remove(std::span<const Entity> entities, const Type& type);
  void relate(Entity source, Entity target, const ComponentRef& ref);
  void unrelate(Entity source, Entity target, const Type& type);

  /// Runs `body` as a loop. What it queued applies even if it throws.
  template <class Body>
  void loop(Body body) {
    begin_loop();
    try {
      body();
    } catch (...) {
      end_loop();
      throw;
    }
    end_loop();
  }

  /// Whether observers have left work for a flush.
  [[nodiscard]] bool has_queued() const { return !observer_queue_->ranges.empty(); }
  void flush();
  [[nodiscard]] ObserverQueue& observer_queue() { return *observer_queue_; }

  [[nodiscard]] CommandPlayback& playback() { return playback_; }

 private:
  [[nodiscard]] bool deferring() const { return loops_ != 0 || in_observer(); }
  void require_alive_or_reserved(std::span<const Entity> entities) const;
  [[nodiscard]] CommandBuffer& queue();
  [[nodiscard]] bool has_queued_change(Entity entity, const Type& type) const {
    return queued_in_loop_.contains({entity, &type});
  }
  void set_in_loop(Entity entity, std::span<const ComponentRef> refs, std::size_t row);
  /// Queues a command on a link if need be, and returns whether it can be applied now.
  bool queue_link_if_needed(const Command& command, const ComponentRef& ref);
  void begin_loop();
  void end_loop();

  Storage& storage_;
  Observers& observers_;
  FailureReporter& reporter_;
  const WorldOptions& options_;
  ImmediateMutations immediate_;
  Despawner despawner_;
  CommandPlayback playback_;

  std::size_t loops_ = 0;
  CommandBuffer loop_queue_;
  /// Removals and links that wait for the loop's end. A later change to the same type of the same
  /// entity is applied now and queued as well, so that the last word stays the last.
  std::pmr::unsynchronized_pool_resource loop_memory_;
  std::pmr::set<std::pair<Entity, const Type*>> queued_in_loop_{&loop_memory_};
  std::vector<ComponentRef> immediate_refs_;
  std::vector<ComponentRef> deferred_refs_;

  std::unique_ptr<ObserverQueue> observer_queue_;
  /// Null during a flush, which has it.
  std::unique_ptr<ObserverQueue> spare_queue_;
};

}  // namespace orrery::detail
