#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string_view>
#include <type_traits>

#include "orrery/detail/typed_param.hpp"
#include "orrery/receipt.hpp"

namespace orrery {
namespace detail {

class EventBatch;
class EventQueue;

/// One system's position in the queue of one event type. Events are numbered from the start of the
/// world.
struct EventReader {
  EventQueue* queue = nullptr;
  std::uint64_t next = 0;
  /// The events that the reader has taken or drained in this tick. Unlike `next`, `read_end` does
  /// not advance when events are skipped.
  std::uint64_t read_from = 0;
  std::uint64_t read_end = 0;
  /// Whether the reader may cancel and reply.
  bool can_cancel = false;
  /// Whether the system is still handling the event before `next`. If the system throws, that event
  /// counts as unfinished.
  bool processing = false;
  /// The next in the running system's list of readers, which GameCodeScope keeps.
  EventReader* taken_before = nullptr;
};

/// An untyped reference to one event in a batch.
struct EventRef {
  EventBatch* batch = nullptr;
  std::size_t index = 0;
  /// Null past the last event.
  const void* record = nullptr;

  [[nodiscard]] Entity sender() const;
  [[nodiscard]] bool cancelled() const;
  [[nodiscard]] std::string_view reason() const;
  void cancel(std::string_view reason) const;
  void reply(const void* value) const;
};

[[nodiscard]] EventRef take_event(EventReader& reader, bool with_cancelled);
[[nodiscard]] std::size_t count_events(const EventReader& reader);
void drain_events(EventReader& reader) noexcept;
void queue_event(CommandBuffer& buffer, const Type& type, const void* record, Entity sender);
[[nodiscard]] Receipt queue_tracked_event(CommandBuffer& buffer, const Type& type,
                                          const void* record, Entity sender);

}  // namespace detail

/// Emits events, which handlers and readers get in the next tick. Events are ordered in the same
/// way as commands. A bot sends an input as a player does, with itself as the sender.
template <class E>
class Emitter {
  static_assert(detail::Message<E>, "describe this type with ORRERY_EVENT or ORRERY_INPUT");

 public:
  Emitter(detail::CommandBuffer& buffer, const Type& type) : buffer_(&buffer), type_(&type) {}

  void emit(const E& event, Entity sender = {}) const {
    detail::queue_event(*buffer_, *type_, &event, sender);
  }
  template <class Range>
  void emit_many(const Range& events) const {
    for (const E& event : events) emit(event);
  }
  [[nodiscard]] Receipt emit_tracked(const E& event, Entity sender = {}) const {
    return detail::queue_tracked_event(*buffer_, *type_, &event, sender);
  }

 private:
  detail::CommandBuffer* buffer_;
  const Type* type_;
};

/// A reference to one event, valid while the system runs. It converts to `const E&`.
template <class E>
class Event {
 public:
  explicit Event(detail::EventRef event) : event_(event) {}

  const E* operator->() const { return static_cast<const E*>(event_.record); }
  const E& operator*() const { return *operator->(); }
  operator const E&() const { return **this; }

  /// The entity that the event was sent for, or the owner of its timer. It may be null, or dead.
  [[nodiscard]] Entity sender() const { return event_.sender(); }
  /// An event that failed counts as cancelled.
  [[nodiscard]] bool cancelled() const { return event_.cancelled(); }
  /// Returns why the event was cancelled. The text is valid until another event is cancelled.
  [[nodiscard]] std::string_view reason() const { return event_.reason(); }

  /// Hides the event from later readers. If it is cancelled twice, the first reason is kept.
  void cancel(std::string_view reason) const {
    static_assert(!std::is_const_v<E>, "take Events<E>, without const, to cancel");
    event_.cancel(reason);
  }
  /// Answers the event's emitter. If there are several replies, the last is kept.
  template <class Same = E>
  void reply(const typename Same::Reply& value) const {
    static_assert(!std::is_const_v<E>, "take Events<E>, without const, to reply");
    event_.reply(&value);
  }

 private:
  detail::EventRef event_;
};

/// Iterates over the events that this system has not read yet, skipping cancelled ones. If the
/// system stops early, the rest are kept for its next run.
///
/// `Events<const E>` only reads. `Events<E>` may cancel and reply: the system then runs before the
/// other readers of its phase, runs in every tick, and gets only the events of that tick.
template <class E>
class Events {
  static_assert(detail::Message<std::remove_const_t<E>>,
                "describe this type with ORRERY_EVENT or ORRERY_INPUT");

 public:
  struct End {};

  /// Consumes one event from the reader at each step.
  class Iterator {
   public:
    Iterator(detail::EventReader& reader, bool with_cancelled)
        : reader_(reader), with_cancelled_(with_cancelled) {
      ++*this;
    }
    Iterator(const Iterator&) = delete;
    Iterator& operator=(const Iterator&) = delete;
    ~Iterator() {
      if (std::uncaught_exceptions() == exceptions_) reader_.processing = false;
    }

    const Event<E>& operator*() const { return event_; }
    Iterator& operator++() {
      event_ = Event<E>(detail::take_event(reader_, with_cancelled_));
      return *this;
    }
    bool operator==(End /*end*/) const { return event_.operator->() == nullptr; }

   private:
    detail::EventReader& reader_;
    bool with_cancelled_;
    int exceptions_ = std::uncaught_exceptions();
    Event<E> event_{{}};
  };

  /// The iterable that `all` and `drain` return.
  class Range {
   public:
    Range(detail::EventReader& reader, bool with_cancelled, bool drains)
        : reader_(reader), with_cancelled_(with_cancelled), drains_(drains) {}
    Range(const Range&) = delete;
    Range& operator=(const Range&) = delete;
    ~Range() {
      if (drains_ && std::uncaught_exceptions() == exceptions_) detail::drain_events(reader_);
    }

    [[nodiscard]] Iterator begin() const { return {reader_, with_cancelled_}; }
    [[nodiscard]] End end() const { return {}; }

   private:
    detail::EventReader& reader_;
    bool with_cancelled_;
    bool drains_;
    int exceptions_ = std::uncaught_exceptions();
  };

  explicit Events(detail::EventReader& reader) : reader_(&reader) {}

  [[nodiscard]] Iterator begin() const { return {*reader_, false}; }
  [[nodiscard]] End end() const { return {}; }

  /// Iterates over the cancelled events too.
  [[nodiscard]] Range all() const { return {*reader_, true, false}; }
  /// Marks every event as read, even if the loop stops early.
  Range drain() const { return {*reader_, false, true}; }

  /// Returns the number of unread events that are not cancelled.
  [[nodiscard]] std::size_t size() const { return detail::count_events(*reader_); }
  [[nodiscard]] bool empty() const { return size() == 0; }

 private:
  detail::EventReader* reader_;
};

namespace detail {

template <class E>
struct Param<Emitter<E>> : TypedParam<E, TypeUse::As::emitter> {
  static constexpr unsigned call_sites = in_system;
  static constexpr bool calls_library = true;

  [[nodiscard]] static Emitter<E> argument(const BoundType& param, const IterContext& iter) {
    return {*iter.commands, *param.type};
  }
};

template <class E>
struct Param<Events<E>> : TypedParam<E, TypeUse::As::reader> {
  static constexpr unsigned call_sites = in_run;

  [[nodiscard]] static Events<E> argument(const BoundType& param, const IterContext& /*iter*/) {
    return Events<E>(*param.reader);
  }
};

}  // namespace detail
}  // namespace orrery
