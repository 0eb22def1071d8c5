#include "storage/timer_store.hpp"

#include "schema/digest.hpp"
#include "schema/value_digest.hpp"

namespace orrery::detail {

std::size_t TimerStore::count(const Type& type) const {
  const auto found = queues_.find(type.id());
  return found == queues_.end() ? 0 : found->second.by_due.size();
}

TimerEntry* TimerStore::find(TimerId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

TimerEntry* TimerStore::next_owned(Entity owner, TimerId after) const {
  const auto found = by_owner_.upper_bound({owner, after});
  return found == by_owner_.end() || found->first.first != owner ? nullptr : found->second;
}

TimerEntry& TimerStore::insert(const TimerEntry& header, const void* event) {
  TimerEntry& timer = queue_of(*header.type).pool.make(header, event);
  link(timer);
  return timer;
}

void TimerStore::reschedule(TimerEntry& timer, std::uint64_t due) {
  ByDue& by_due = queue_of(*timer.type).by_due;
  auto node = by_due.extract(timer.order());
  timer.due = due;
  node.key() = timer.order();
  by_due.insert(by_due.end(), std::move(node));
}

void TimerStore::unlink(TimerEntry& timer) {
  queue_of(*timer.type).by_due.erase(timer.order());
  by_id_.erase(timer.id);
  if (timer.owner) by_owner_.erase({timer.owner, timer.id});
}

// A new timer is the last by its id, and often by its due tick, so the hints save most searches.
void TimerStore::link(TimerEntry& unlinked) {
  ByDue& by_due = queue_of(*unlinked.type).by_due;
  by_due.emplace_hint(by_due.end(), unlinked.order(), &unlinked);
  by_id_.emplace_hint(by_id_.end(), unlinked.id, &unlinked);
  if (unlinked.owner) by_owner_.emplace(std::pair(unlinked.owner, unlinked.id), &unlinked);
}

void TimerStore::clear() {
  each([this](TimerEntry& timer) { destroy(timer); });
  by_id_.clear();
  by_owner_.clear();
  queues_.clear();
}

std::uint64_t digest_timer(TimerEntry& timer) {
  std::uint64_t state = digest(digest(timer.type->name()), static_cast<std::uint64_t>(timer.id));
  for (const std::uint64_t word : {timer.due, timer.period, timer.owner.id()}) {
    state = digest(state, word);
  }
  return digest(state, digest_fields(*timer.type, timer.record()));
}

std::uint64_t digest_timers(const TimerStore& timers) {
  std::uint64_t sum = 0;
  timers.each([&](TimerEntry& timer) { sum += digest_timer(timer); });
  return sum;
}

}  // namespace orrery::detail
