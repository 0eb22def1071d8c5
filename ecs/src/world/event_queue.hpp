#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/events.hpp"
#include "orrery/host/game_code.hpp"
#include "world/event_batch.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// A world's running totals of events, across all types.
struct EventCounts {
  std::uint64_t emitted = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t dropped = 0;
};

/// Queues the events of one type, numbered from the start of the world. Events are written to one
/// batch and read from another, and the two are swapped as a tick starts. If a reader is behind,
/// the new events are instead appended to the backlog that is kept for it:
///
///   readable:  [ read by all | backlog    | this tick's  ]       writable: [ for the next tick ]
///              first_        kept_from_   current_from_  end()
///
/// A tracked event has no verdict while it is unread and kept for a reader. Until then game code
/// can still fail it, and observers do not hear of it.
class EventQueue {
 public:
  EventQueue(const Type& type, EventCounts& counts, const Entity& cause, const bool& format_1);

  void emit(const void* event, Entity sender, std::shared_ptr<ReceiptState> receipt);
  /// Undoes the latest `emit`, whose transaction was rolled back.
  void take_back_last();
  /// Adds a timer's event to those of the running tick, and returns its index in `readable()`.
  std::size_t deliver_now(TimerEntry& timer);
  /// The index in `readable()` of the running tick's first event.
  [[nodiscard]] std::size_t first_of_tick() const { return current_from_ - first_; }

  /// Null unless a handler gives each event its verdict, before any reader sees it.
  const bool* handler_enabled = nullptr;
  [[nodiscard]] bool has_handler() const { return handler_enabled != nullptr; }
  [[nodiscard]] bool counts_as_input(const EventOrigin& origin) const {
    return type_.kind() == Kind::input || has_handler() || origin.timer != TimerId{};
  }
  /// Whether the type is an Answer, whose timer repeats until its handler commits.
  bool holds_answers = false;
  /// Whether an event goes along with its sender, if that is handed off earlier in the tick.
  bool follows_sender = false;
  /// Whether the host refuses the type in the next or the running tick.
  bool refused = false;

  /// Adds a reader that starts with the next tick's events. The queue keeps events for the reader
  /// until the pointer expires.
  [[nodiscard]] std::shared_ptr<EventReader> add_reader(bool can_cancel);
  [[nodiscard]] EventRef take(EventReader& reader, bool with_cancelled);
  [[nodiscard]] std::size_t count(const EventReader& reader) const;
  void skip(EventReader& reader) const { reader.next = end(); }
  /// The record of the event that the reader took last.
  [[nodiscard]] const void* in_hand(const EventReader& reader) const {
    return readable_->record(reader.read_end - 1 - first_);
  }
  /// Whether an emitter waits for the verdict of a readable event, which an observer could fail.
  [[nodiscard]] bool gives_verdicts() const { return !format_1_ && !readable_->tracked().empty(); }
  [[nodiscard]] const EventOrigin& origin_of(const void* record) const {
    return readable_->origin(readable_->index_of(record));
  }
  /// Identifies the readable event with that record, if it counts as an input. It does not
  /// allocate.
  [[nodiscard]] std::optional<host::InputId> identify(const void* record) const;
  [[nodiscard]] std::uint64_t number_of(const void* record) const {
    return first_ + readable_->index_of(record);
  }
  [[nodiscard]] bool rejected(std::uint64_t number) const {
    return readable_->rejection(number - first_).has_value();
  }

  /// Whether the readable event has a receipt whose verdict `fail` would still change.
  [[nodiscard]] bool can_fail(std::uint64_t number) const;
  void fail(std::uint64_t number, std::string_view reason);
  /// Fails the event that the reader had in hand when `system` threw. If the reader decides, the
  /// events that it had not reached fail too, since it will not get them again.
  void fail(const EventReader& reader, const std::string& system, const std::string& error);
  /// Fails each event whose reply names an entity for which `unspawned` returns true.
  void fail_replies(const std::function<bool(Entity)>& unspawned, std::string_view reason);

  void begin_tick(std::size_t max_backlog_bytes);
  /// Gives a verdict to each event that no longer waits for a reader, and notifies observers.
  void end_tick(Observers& observers);

  [[nodiscard]] std::span<EventBatch::Tracked> tracked() { return readable_->tracked(); }

  /// Visits the origin and the record of each event that the next tick could read, in order.
  template <class Visit>
  void each_waiting(Visit visit) {
    for (std::size_t i = readable_->size() - max_unread(); i < readable_->size(); ++i) {
      visit(readable_->origin(i), readable_->record(i));
    }
    for (std::size_t i = 0; i < writable_->size(); ++i) {
      visit(writable_->origin(i), writable_->record(i));
    }
  }
  /// Removes the waiting events that count as inputs, and for which `goes` returns true.
  void remove_inputs_if(const std::function<bool(const EventOrigin&)>& goes,
                        std::string_view reason);

  // The next functions are for saving and restoring an image, between ticks.
  [[nodiscard]] const Type& type() const { return type_; }
  [[nodiscard]] EventBatch& readable() { return *readable_; }
  [[nodiscard]] EventBatch& writable() { return *writable_; }
  /// Returns how many of the readable events are kept for the reader.
  [[nodiscard]] std::uint64_t unread(const EventReader& reader) const {
    return reader.can_cancel ? 0 : end() - reader.next;
  }
  [[nodiscard]] std::uint64_t max_unread();
  void set_unread(EventReader& reader, std::uint64_t count) const {
    reader.next = end() - std::min<std::uint64_t>(count, readable_->size());
  }
  void skip_all();

 private:
  [[nodiscard]] std::uint64_t end() const { return first_ + readable_->size(); }
  [[nodiscard]] bool was_handled(std::uint64_t number) const {
    return has_handler() && number >= current_from_;
  }
  template <class Visit>
  void each_reader(Visit visit);
  void trim_backlog(std::uint64_t oldest_wanted, std::size_t max_bytes);
  void reject(std::uint64_t number, std::string_view reason);
  /// Sets `read` and `waits` in each tracked event.
  void mark_tracked();
  void notify(Observers& observers);
  /// Removes the readable events at these indices, which must rise.
  void remove_kept(std::span<const std::size_t> indices, std::string_view reason);

  const Type& type_;
  EventCounts& counts_;
  const Entity& cause_;
  const bool& format_1_;
  std::unique_ptr<EventBatch> readable_;
  std::unique_ptr<EventBatch> writable_;
  std::unique_ptr<EventBatch> spare_;
  std::uint64_t first_ = 0;
  std::uint64_t kept_from_ = 0;
  std::uint64_t current_from_ = 0;
  std::size_t backlog_bytes_ = 0;
  std::vector<std::weak_ptr<EventReader>> readers_;
  std::vector<const void*> accepted_;
};

}  // namespace orrery::detail
