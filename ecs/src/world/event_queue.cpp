#include "world/event_queue.hpp"

#include <algorithm>

#include "schema/value_digest.hpp"
#include "storage/write_digest.hpp"
#include "world/game_code_scope.hpp"

#include "schema/entities_in.hpp"

namespace orrery::detail {

EventQueue::EventQueue(const Type& type, EventCounts& counts, const Entity& cause,
                       const bool& format_1)
    : type_(type),
      counts_(counts),
      cause_(cause),
      format_1_(format_1),
      readable_(std::make_unique<EventBatch>(type)),
      writable_(std::make_unique<EventBatch>(type)),
      spare_(std::make_unique<EventBatch>(type)) {}

template <class Visit>
void EventQueue::each_reader(Visit visit) {
  for (const auto& weak : readers_) {
    if (const auto reader = weak.lock()) visit(*reader);
  }
}

void EventQueue::emit(const void* event, Entity sender, std::shared_ptr<ReceiptState> receipt) {
  writable_->push(event, {sender, cause_, format_1_ ? 0 : counts_.emitted}, std::move(receipt));
  ++counts_.emitted;
  digest_write(WriteDigest::Op::emit, id_to_digest(sender), type_, event);
}

void EventQueue::take_back_last() {
  writable_->pop("the handler that emitted it was undone");
  --counts_.emitted;
}

std::size_t EventQueue::deliver_now(TimerEntry& timer) {
  readable_->push(timer.record(), {timer.owner, timer.cause, counts_.emitted, timer.id}, nullptr);
  ++counts_.emitted;
  return readable_->size() - 1;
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
  const EventOrigin& origin = origin_of(record);
  if (!counts_as_input(origin)) return std::nullopt;
  return host::InputId{type_.name(), origin.arrival, digest_fields(type_, record), origin.timer};
}

std::size_t EventQueue::count(const EventReader& reader) const {
  std::size_t left = 0;
  for (std::size_t i = reader.next - first_; i < readable_->size(); ++i) {
    left += readable_->rejection(i) ? 0 : 1;
  }
  return left;
}

bool EventQueue::can_fail(std::uint64_t number) const {
  return !format_1_ && !was_handled(number) && !rejected(number) &&
         readable_->find_tracked(number - first_) != nullptr;
}

void EventQueue::fail(std::uint64_t number, std::string_view reason) {
  if (can_fail(number)) reject(number, reason);
}

void EventQueue::reject(std::uint64_t number, std::string_view reason) {
  if (rejected(number)) return;
  readable_->reject(number - first_, Verdict::Outcome::failed, reason);
  if (number < current_from_) backlog_bytes_ += reason.size();
}

void EventQueue::fail(const EventReader& reader, const std::string& system,
                      const std::string& error) {
  const std::string threw = system + " threw: " + error;
  if (!reader.can_cancel) {
    if (reader.processing) fail(reader.next - 1, threw);
    return;
  }
  if (reader.processing) reject(reader.next - 1, threw);
  // The error may hold one emitter's data, so the other emitters do not get it.
  const std::string unreached = format_1_ ? threw : "not reached, since " + system + " threw first";
  for (std::uint64_t number = reader.next; number < end(); ++number) reject(number, unreached);
}

void EventQueue::fail_replies(const std::function<bool(Entity)>& unspawned,
                              std::string_view reason) {
  for (EventBatch::Tracked& tracked : readable_->tracked()) {
    if (!tracked.reply) continue;
    bool names_one = false;
    const auto test = [&](Entity entity) {
      names_one = names_one || unspawned(entity);
      return false;
    };
    visit_entities(tracked.reply->type(), tracked.reply->record(), test);
    if (names_one) reject(first_ + tracked.index, reason);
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
  readable_->complete_receipts(
      [&](const EventBatch::Tracked& tracked) { return first_ + tracked.index < kept_from_; });
  each_reader([&](EventReader& reader) {
    reader.read_from = reader.read_end = reader.next = std::max(reader.next, kept_from_);
  });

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
  refused = false;
  if (current_from_ == end() && tracked().empty()) return;
  mark_tracked();
  if (observers.any(Trigger::On::event, &type_)) notify(observers);
  for (std::uint64_t number = current_from_; number < end(); ++number) {
    if (rejected(number)) ++counts_.cancelled;
  }
  for (const EventBatch::Tracked& event : tracked()) {
    const std::uint64_t number = first_ + event.index;
    if (number < current_from_ && rejected(number)) ++counts_.cancelled;
  }
  readable_->complete_receipts([](const EventBatch::Tracked& event) { return !event.waits; });
}

void EventQueue::mark_tracked() {
  each_reader([&](const EventReader& reader) {
    for (EventBatch::Tracked& event : tracked()) {
      const std::uint64_t number = first_ + event.index;
      if (number >= reader.read_end) break;
      if (number >= reader.read_from) event.read = true;
    }
  });
  const std::uint64_t wanted_from = format_1_ ? end() : end() - max_unread();
  for (EventBatch::Tracked& event : tracked()) {
    const std::uint64_t number = first_ + event.index;
    event.read = event.read || was_handled(number);
    event.waits = number >= wanted_from && !event.read && !rejected(number);
  }
}

void EventQueue::notify(Observers& observers) {
  accepted_.clear();
  for (const EventBatch::Tracked& event : tracked()) {
    if (first_ + event.index >= current_from_) break;
    if (event.read && !readable_->rejection(event.index)) {
      accepted_.push_back(readable_->record(event.index));
    }
  }
  const bool observer_reads = !format_1_ && observers.any_of_game(Trigger::On::event, &type_);
  for (std::size_t i = current_from_ - first_; i < readable_->size(); ++i) {
    EventBatch::Tracked* const event = readable_->find_tracked(i);
    if (readable_->rejection(i) || (event != nullptr && event->waits)) continue;
    if (event != nullptr && observer_reads) event->read = true;
    accepted_.push_back(readable_->record(i));
  }
  observers.notify({.on = Trigger::On::event, .type = &type_, .records = accepted_}, this);
}

void EventQueue::remove_inputs_if(const std::function<bool(const EventOrigin&)>& goes,
                                  std::string_view reason) {
  const auto indices_in = [&](EventBatch& batch, std::size_t first) {
    std::vector<std::size_t> indices;
    for (std::size_t i = first; i < batch.size(); ++i) {
      if (counts_as_input(batch.origin(i)) && goes(batch.origin(i))) indices.push_back(i);
    }
    return indices;
  };
  remove_kept(indices_in(*readable_, readable_->size() - max_unread()), reason);
  writable_->remove(indices_in(*writable_, 0), reason);
}

void EventQueue::remove_kept(std::span<const std::size_t> indices, std::string_view reason) {
  for (const std::size_t index : indices) {
    if (first_ + index < current_from_) backlog_bytes_ -= readable_->bytes(index);
  }
  readable_->remove(indices, reason);
  const auto renumber = [&](std::uint64_t& number) {
    number -= std::ranges::lower_bound(indices, number - first_) - indices.begin();
  };
  renumber(current_from_);
  each_reader([&](EventReader& reader) { renumber(reader.next); });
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
