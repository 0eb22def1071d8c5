#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <utility>

#include "orrery/timer.hpp"
#include "storage/record_pool.hpp"

namespace orrery::detail {

/// The header of one timer, which is followed in memory by its event.
struct TimerEntry {
  TimerId id;
  /// The tick in which it is delivered.
  std::uint64_t due;
  /// The ticks between deliveries, or 0 if it does not repeat.
  std::uint64_t period;
  /// Null if it has none.
  Entity owner;
  /// As in EventOrigin. It does not own the timer.
  Entity cause;
  const Type* type;

  [[nodiscard]] Entity culprit() const { return owner ? owner : cause; }
  /// Timers are delivered in the order of this key.
  [[nodiscard]] std::pair<std::uint64_t, TimerId> order() const { return {due, id}; }
  [[nodiscard]] void* record() { return RecordPool<TimerEntry>::record_of(*this); }
};

/// Holds a world's timers in order of time, so that those which wait cost a tick nothing. Each type
/// of event has its own order, since the timers of one type can be held back.
class TimerStore {
 public:
  using ByDue = std::pmr::map<std::pair<std::uint64_t, TimerId>, TimerEntry*>;

  /// The timers of one type of event.
  struct Queue {
    Queue(const Type& event, std::pmr::memory_resource* nodes)
        : type(event), pool(event.layout()), by_due(nodes) {}

    const Type& type;
    RecordPool<TimerEntry> pool;
    ByDue by_due;
  };

  TimerStore() = default;
  TimerStore(const TimerStore&) = delete;
  TimerStore& operator=(const TimerStore&) = delete;
  ~TimerStore() { clear(); }

  [[nodiscard]] std::size_t size() const { return by_id_.size(); }
  [[nodiscard]] std::size_t count(const Type& type) const;
  [[nodiscard]] bool has_owners() const { return !by_owner_.empty(); }
  [[nodiscard]] TimerEntry* find(TimerId id) const;
  /// Returns the owner's first timer whose id is above `after`, or null.
  [[nodiscard]] TimerEntry* next_owned(Entity owner, TimerId after = {}) const;
  /// The queues are keyed by the id of their type.
  [[nodiscard]] const std::map<std::uint32_t, Queue>& queues() const { return queues_; }
  /// Visits the timers in the order of setting.
  template <class Visit>
  void each(Visit visit) const {
    for (const auto& [id, timer] : by_id_) visit(*timer);
  }

  /// The header's id must not be in use.
  TimerEntry& insert(const TimerEntry& header, const void* event);
  void reschedule(TimerEntry& timer, std::uint64_t due);
  /// Hides a timer until it is linked again or destroyed.
  void unlink(TimerEntry& timer);
  void link(TimerEntry& unlinked);
  void destroy(TimerEntry& unlinked) { queue_of(*unlinked.type).pool.destroy(unlinked); }
  void erase(TimerEntry& timer) {
    unlink(timer);
    destroy(timer);
  }
  void erase_owned(Entity owner) {
    while (TimerEntry* const timer = has_owners() ? next_owned(owner) : nullptr) erase(*timer);
  }
  void clear();

  /// The id of the latest timer.
  std::uint64_t last_id = 0;

 private:
  Queue& queue_of(const Type& type) {
    return queues_.try_emplace(type.id(), type, &nodes_).first->second;
  }

  std::pmr::unsynchronized_pool_resource nodes_;
  std::map<std::uint32_t, Queue> queues_;
  std::pmr::map<TimerId, TimerEntry*> by_id_{&nodes_};
  std::pmr::map<std::pair<Entity, TimerId>, TimerEntry*> by_owner_{&nodes_};
};

/// Digests a timer with its event, for hashes and checksums.
[[nodiscard]] std::uint64_t digest_timer(TimerEntry& timer);
/// Returns 0 if there are no timers.
[[nodiscard]] std::uint64_t digest_timers(const TimerStore& timers);

}  // namespace orrery::detail
