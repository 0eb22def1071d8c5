// The calls of World and of orrery/host/timers.hpp that set, cancel and list timers.
#include "orrery/host/timers.hpp"

#include <algorithm>
#include <cmath>

#include "schema/errors.hpp"
#include "world/world_core.hpp"

namespace orrery {
namespace {

using detail::TimerEntry;

std::uint64_t ticks_in(TimerDelay delay, double tick_rate) {
  constexpr double max_ticks = 1e15;
  const double ticks = std::round(delay.count() * tick_rate);
  if (ticks <= max_ticks) return static_cast<std::uint64_t>(std::max(ticks, 1.0));
  throw detail::invalid_argument("a timer cannot wait " + std::to_string(delay.count()) +
                                 " seconds; the limit is 10^15 ticks");
}

host::TimerInfo info_of(TimerEntry& timer) {
  return {timer.id, timer.due, timer.period, timer.owner, Value(*timer.type, timer.record())};
}

}  // namespace

TimerId World::set_timer(const Type& type, const void* event, TimerDelay delay, bool repeats,
                         Entity owner) {
  detail::TimerStore& timers = storage_->timers;
  core_->mutations.require_alive_or_reserved({&owner, owner ? 1U : 0U});
  if (repeats && delay.count() <= 0) {
    throw detail::invalid_argument("the period of a timer must be above 0");
  }
  if (timers.size() >= core_->options.max_timers) {
    throw detail::limit_exceeded("there are " + std::to_string(timers.size()) +
                                 " timers, which is the limit (max_timers)");
  }
  const std::uint64_t ticks = ticks_in(delay, core_->tick_rate);
  TimerEntry& timer = timers.insert(
      {TimerId{timers.last_id + 1}, core_->tick.number + ticks, repeats ? ticks : 0, owner, &type},
      event);
  ++timers.last_id;
  if (core_->undo_log.recording) core_->undo_log.note_timer(timer);
  if (detail::WriteDigest* const writes = detail::current_write_digest) {
    writes->add(detail::WriteDigest::Op::set_timer, detail::digest_timer(timer));
  }
  return timer.id;
}

bool World::cancel(TimerId timer) {
  core_->mutations.require_unlocked();
  TimerEntry* const found = storage_->timers.find(timer);
  if (found == nullptr) return false;
  core_->undo_log.recording ? core_->undo_log.cancel_timer(*found) : storage_->timers.erase(*found);
  if (detail::WriteDigest* const writes = detail::current_write_digest) {
    writes->add(detail::WriteDigest::Op::cancel_timer, static_cast<std::uint64_t>(timer));
  }
  return true;
}

std::optional<TimerDelay> World::remaining(TimerId timer) const {
  const TimerEntry* const found = storage_->timers.find(timer);
  if (found == nullptr) return std::nullopt;
  const std::uint64_t ticks = found->due - std::min(found->due, core_->tick.number);
  return TimerDelay(static_cast<double>(ticks) / core_->tick_rate);
}

host::TimerList host::list_timers(const World& world, const TimerFilter& filter) {
  const detail::TimerStore& timers = detail::WorldCore::of(world).storage.timers;
  const auto is_wanted = [&](const Type& type) {
    return filter.type == nullptr || filter.type == &type;
  };
  TimerList list;
  std::vector<TimerEntry*> candidates;
  if (filter.owner) {
    for (TimerEntry* timer = timers.next_owned(filter.owner); timer != nullptr;
         timer = timers.next_owned(filter.owner, timer->id)) {
      if (is_wanted(*timer->type)) candidates.push_back(timer);
    }
    list.matched = candidates.size();
  }
  for (const auto& [id, queue] : timers.queues()) {
    if (filter.owner || !is_wanted(queue.type)) continue;
    list.matched += queue.by_turn.size();
    auto next = queue.by_turn.begin();
    for (std::size_t left = std::min(filter.limit, queue.by_turn.size()); left > 0; --left) {
      candidates.push_back(next++->second);
    }
  }
  std::ranges::sort(candidates, {}, &TimerEntry::turn);
  candidates.resize(std::min(candidates.size(), filter.limit));
  std::size_t bytes = 0;
  for (TimerEntry* timer : candidates) {
    if (bytes >= filter.max_bytes) break;
    const detail::Layout& layout = timer->type->layout();
    bytes += layout.size() + layout.owned_bytes(timer->record());
    list.timers.push_back(info_of(*timer));
  }
  return list;
}

std::optional<host::TimerInfo> host::find_timer(const World& world, TimerId timer) {
  TimerEntry* const found = detail::WorldCore::of(world).storage.timers.find(timer);
  return found == nullptr ? std::nullopt : std::optional(info_of(*found));
}

}  // namespace orrery
