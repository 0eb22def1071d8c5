#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/timer.hpp"
#include "schema/layout.hpp"
#include "world/receipt_state.hpp"

namespace orrery::detail {

/// Where an event came from.
struct EventOrigin {
  Entity sender;
  /// The entity to which the transaction that led to it is attributed. It serves only for blame.
  Entity cause;
  /// The number of events of all types that the world had emitted before it. Format 1 has no such
  /// order, so its events have 0 until `EventQueues::number_format_1_events`.
  std::uint64_t arrival = 0;
  /// The timer that delivered it, if one did.
  TimerId timer{};

  /// The entity that a crash on this event counts against, if any.
  [[nodiscard]] Entity culprit() const { return sender ? sender : cause; }
};

/// A contiguous array of events of one type, with each event's outcome so far. Clearing it keeps
/// its memory.
class EventBatch {
 public:
  /// An event whose emitter wants the verdict. Only such an event keeps its reply.
  struct Tracked {
    std::size_t index;
    std::shared_ptr<ReceiptState> receipt;
    std::optional<Value> reply;
    /// These two are set as a tick ends. `waits` says that the verdict is not final.
    bool read = false;
    bool waits = false;
  };

  explicit EventBatch(const Type& type) : type_(type) {}
  EventBatch(const EventBatch&) = delete;
  EventBatch& operator=(const EventBatch&) = delete;
  ~EventBatch();

  [[nodiscard]] const Type& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return states_.size(); }
  [[nodiscard]] void* record(std::size_t index) const {
    return records_ + index * type_.layout().size();
  }
  [[nodiscard]] std::size_t index_of(const void* record) const {
    return static_cast<std::size_t>(static_cast<const std::byte*>(record) - records_) /
           type_.layout().size();
  }
  /// Returns the memory that the event takes, which counts towards the backlog limit.
  [[nodiscard]] std::size_t bytes(std::size_t index) const;

  [[nodiscard]] EventOrigin& origin(std::size_t index) { return states_[index].origin; }

  void push(const void* event, const EventOrigin& origin, std::shared_ptr<ReceiptState> receipt);
  /// Removes the last event, and fails it if it has a receipt.
  void pop(std::string_view why);
  /// Moves the events of `other` from `first` on to the end of this batch, and clears `other`. No
  /// event before `first` may be tracked.
  void take_from(EventBatch& other, std::size_t first);
  /// Removes the events at these indices, which must rise, and fails those that have no verdict
  /// yet.
  void remove(std::span<const std::size_t> indices, std::string_view why);
  void clear();

  /// Returns the outcome of an event that was rejected, and otherwise nothing.
  [[nodiscard]] std::optional<Verdict::Outcome> rejection(std::size_t index) const {
    return states_[index].rejection;
  }
  [[nodiscard]] std::string_view reason(std::size_t index) const {
    return std::string_view(reasons_).substr(states_[index].reason_at, states_[index].reason_bytes);
  }
  /// Hides the event from later readers. Only the first rejection of an event counts.
  void reject(std::size_t index, Verdict::Outcome outcome, std::string_view why);
  void reply(std::size_t index, const void* value);

  [[nodiscard]] std::span<Tracked> tracked() { return tracked_; }
  /// Returns null unless the event has a receipt that has no verdict yet.
  [[nodiscard]] Tracked* find_tracked(std::size_t index);
  /// Gives its verdict to each tracked event for which `is_final` holds, and stops tracking it.
  template <class IsFinal>
  void complete_receipts(IsFinal is_final) {
    for (Tracked& tracked : tracked_) {
      if (is_final(tracked)) complete(tracked);
    }
    std::erase_if(tracked_, [](const Tracked& tracked) { return tracked.receipt == nullptr; });
  }

 private:
  /// Whether an event was rejected, and where the reason is in `reasons_`.
  struct State {
    std::size_t reason_at = 0;
    std::uint32_t reason_bytes = 0;
    std::optional<Verdict::Outcome> rejection;
    EventOrigin origin;
  };

  void complete(Tracked& tracked) const;
  void reserve(std::size_t count);
  void free_records();

  const Type& type_;
  std::byte* records_ = nullptr;
  std::size_t capacity_ = 0;
  std::vector<State> states_;
  std::string reasons_;
  /// Sorted by event index.
  std::vector<Tracked> tracked_;
};

}  // namespace orrery::detail
