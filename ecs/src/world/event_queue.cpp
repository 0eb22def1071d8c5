#include "world/event_queue.hpp"

#include <algorithm>

#include "world/game_code_scope.hpp"

namespace orrery::detail {

EventQueue::EventQueue(const Type& type, EventCounts& counts)
    : type_(type),
      counts_(counts),
      readable_(std::make_unique<EventBatch>(type)),
      writable_(std::make_unique<EventBatch>(type)),
      spare_(std::make_unique<EventBatch>(type)) {}

template <class Visit>
void EventQueue::each_reader(Visit visit) {
  for (const auto& weak : readers_) {
    if (const auto reader = weak.lock()) visit(*reader);
  }
}

void EventQueue::emit(const void* event, std::shared_ptr<ReceiptState> receipt) {
  writable_->push(event, std::move(receipt));
  ++counts_.emitted;
}

std::shared_ptr<EventReader> EventQueue::add_reader(bool can_cancel) {
  std::erase_if(readers_, [](const auto& reader) { return reader.expired(); });
  auto reader = std::make_shared<EventReader>(
      EventReader{.queue = this, .next = end(), .can_cancel = can_cancel});
  readers_.push_back(reader);
  return reader;
}

EventRef EventQueue::take(EventReader& reader, bool with_cancelled) {
  reader.processing = false;
  while (reader.next < end()) {
    const std::size_t index = reader.next++ - first_;
    reader.read_end = reader.next;
    if (!with_cancelled && readable_->rejection(index)) continue;
    reader.processing = true;
    if (GameCodeScope* const scope = GameCodeScope::current()) scope->note_reader(reader);
    return {readable_.get(), index, readable_->record(index)};
  }
  return {};
}

std::optional<host::InputId> EventQueue::identify(const void* record) const {
  if (type_.kind() != Kind::input) return std::nullopt;
  const std::uint64_t number = first_ + readable_->index_of(record);
  return host::InputId{type_.name(), static_cast<std::int64_t>(number - current_from_),
                       type_.layout().digest_record(0, record)};
}

std::size_t EventQueue::count(const EventReader& reader) const {
  std::size_t left = 0;
  for (std::size_t i = reader.next - first_; i < readable_->size(); ++i) {
    left += readable_->rejection(i) ? 0 : 1;
  }
  return left;
}

void EventQueue::fail(EventReader& reader, std::string_view reason) {
  for (std::uint64_t number = reader.next - (reader.processing ? 1 : 0); number < end(); ++number) {
    readable_->reject(number - first_, Verdict::Outcome::failed, reason);
  }
}

void EventQueue::fail_replies(const std::function<bool(Entity)>& unspawned,
                              std::string_view reason) {
  for (EventBatch::Tracked& tracked : readable_->tracked()) {
    if (!tracked.reply) continue;
    const auto names_one = [&](const FieldLayout& field) {
      return unspawned(load<Entity>(field.address_in(tracked.reply->record())));
    };
    if (std::ranges::any_of(type_.reply()->layout().entity_fields(), names_one)) {
      readable_->reject(tracked.index, Verdict::Outcome::failed, reason);
    }
  }
}

std::uint64_t EventQueue::max_unread() {
  std::uint64_t most = 0;
  each_reader([&](const EventReader& reader) { most = std::max(most, unread(reader)); });
  return most;
}

void EventQueue::skip_all() {
  each_reader([&](EventReader& reader) { skip(reader); });
}

void EventQueue::begin_tick(std::size_t max_backlog_bytes) {
  std::uint64_t oldest_wanted = end();
  each_reader([&](EventReader& reader) {
    if (reader.can_cancel) skip(reader);
    reader.processing = false;
    oldest_wanted = std::min(oldest_wanted, reader.next);
  });
  trim_backlog(oldest_wanted, max_backlog_bytes);
  each_reader([&](EventReader& reader) { reader.next = std::max(reader.next, kept_from_); });

  current_from_ = end();
  if (kept_from_ == current_from_) {
    readable_->clear();
    std::swap(readable_, writable_);
    first_ = kept_from_;
    return;
  }
  if (kept_from_ - first_ > current_from_ - kept_from_) {
    spare_->take_from(*readable_, kept_from_ - first_);
    std::swap(readable_, spare_);
    first_ = kept_from_;
  }
  readable_->take_from(*writable_, 0);
}

void EventQueue::trim_backlog(std::uint64_t oldest_wanted, std::size_t max_bytes) {
  if (oldest_wanted == end()) {
    kept_from_ = end();
    backlog_bytes_ = 0;
    return;
  }
  for (std::uint64_t number = current_from_; number < end(); ++number) {
    backlog_bytes_ += readable_->bytes(number - first_);
  }
  for (; kept_from_ < oldest_wanted || backlog_bytes_ > max_bytes; ++kept_from_) {
    backlog_bytes_ -= readable_->bytes(kept_from_ - first_);
    if (kept_from_ >= oldest_wanted) ++counts_.dropped;
  }
}

void EventQueue::end_tick(Observers& observers) {
  if (current_from_ == end()) return;
  const bool observed = observers.any(Trigger::On::event, &type_);
  accepted_.clear();
  for (std::size_t i = current_from_ - first_; i < readable_->size(); ++i) {
    if (readable_->rejection(i)) {
      ++counts_.cancelled;
    } else if (observed) {
      accepted_.push_back(readable_->record(i));
    }
  }
  observers.notify({.on = Trigger::On::event, .type = &type_, .records = accepted_}, this);

  std::uint64_t read_end = first_;
  each_reader([&](const EventReader& reader) { read_end = std::max(read_end, reader.read_end); });
  readable_->complete_receipts(read_end - first_);
}

EventRef take_event(EventReader& reader, bool with_cancelled) {
  return reader.queue->take(reader, with_cancelled);
}

std::size_t count_events(const EventReader& reader) { return reader.queue->count(reader); }

void drain_events(EventReader& reader) noexcept {
  reader.queue->skip(reader);
  reader.read_end = reader.next;
}

}  // namespace orrery::detail
