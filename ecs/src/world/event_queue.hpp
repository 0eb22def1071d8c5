// The events of one type, numbered from the world's start. They are written to one batch and read
// from another, and the two change places as a tick starts. Only when a reader is behind are the
// new ones put after those that are kept for it:
//
//   readable:  [ passed by all | backlog     | this tick's ]      writable: [ for the next tick ]
//              first_          kept_from_    fresh_from_   end()
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "orrery/events.hpp"
#include "world/event_batch.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

struct EventCounts {
  std::uint64_t emitted = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t dropped = 0;
};

class EventQueue {
 public:
  EventQueue(const Type& type, EventCounts& counts);

  void emit(const void* event, std::shared_ptr<ReceiptState> receipt = nullptr);

  /// It starts with the events of the next tick, and counts for as long as it lives.
  [[nodiscard]] std::shared_ptr<EventReader> add_reader(bool can_cancel);
  [[nodiscard]] EventRef take(EventReader& reader, bool with_cancelled);
  [[nodiscard]] std::size_t count(const EventReader& reader) const;
  void skip(EventReader& reader) const { reader.next = end(); }
  /// Fails what the reader was not done with.
  void fail(EventReader& reader, std::string_view reason);

  /// Fails the events whose reply names an entity that `unborn` holds for.
  void fail_replies(const std::function<bool(Entity)>& unspawned, std::string_view reason);

  void begin_tick(std::size_t max_backlog_bytes);
  /// Makes the verdicts of this tick's events final.
  void end_tick(Observers& observers);

  [[nodiscard]] std::span<EventBatch::Tracked> tracked() { return readable_->tracked(); }

  // For an image, between ticks.
  [[nodiscard]] const Type& type() const { return type_; }
  [[nodiscard]] EventBatch& readable() { return *readable_; }
  [[nodiscard]] EventBatch& writable() { return *writable_; }
  /// How many of the readable ones are kept for the reader.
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
  template <class Visit>
  void each_reader(Visit visit);
  void trim_backlog(std::uint64_t oldest_wanted, std::size_t max_bytes);

  const Type& type_;
  EventCounts& counts_;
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
