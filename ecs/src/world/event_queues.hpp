#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "world/event_queue.hpp"

namespace orrery::detail {

/// A queue for each event and input type.
class EventQueues {
 public:
  EventQueues(const Entity& cause, const bool& format_1) : cause_(cause), format_1_(format_1) {}

  /// Types must be added in the order of their ids.
  void add_type(const Type& type) {
    by_id_.push_back(
        is_message(type)
            ? &queues_.try_emplace(&type, type, counts_, cause_, format_1_).first->second
            : nullptr);
  }

  [[nodiscard]] EventQueue& of(const Type& type) const { return *by_id_[type.id()]; }
  [[nodiscard]] const EventCounts& counts() const { return counts_; }
  [[nodiscard]] EventCounts& counts() { return counts_; }

  void begin_tick(std::size_t max_backlog_bytes) {
    for (auto& [type, queue] : queues_) queue.begin_tick(max_backlog_bytes);
  }
  void end_tick(Observers& observers) {
    for (auto& [type, queue] : queues_) queue.end_tick(observers);
  }

  /// Gives each waiting event of format 1 its own number of arrival, below those of later events.
  /// The numbers do not depend on whether the events were restored or replayed.
  void number_format_1_events() {
    std::uint64_t next = 0;
    for (auto& [type, queue] : queues_) {
      queue.each_waiting([&](EventOrigin& origin, const void* /*record*/) {
        if (origin.arrival == 0) origin.arrival = next++;
      });
    }
  }

 private:
  const Entity& cause_;
  const bool& format_1_;
  EventCounts counts_;
  std::map<const Type*, EventQueue, ByName> queues_;
  std::vector<EventQueue*> by_id_;
};

}  // namespace orrery::detail
