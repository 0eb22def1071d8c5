#include "world/timers.hpp"

#include <algorithm>
#include <cmath>

#include "schema/errors.hpp"
#include "storage/write_digest.hpp"

namespace orrery::detail {
namespace {

constexpr double max_timer_ticks = 1e15;

}  // namespace

std::uint64_t Timers::ticks_in(TimerDelay delay) const {
  const double ticks = std::round(delay.count() * tick_rate_);
  if (ticks <= max_timer_ticks) return static_cast<std::uint64_t>(std::max(ticks, 1.0));
  throw invalid_argument("the delay of a timer must be a number within the limit of 10^15 ticks");
}

TimerId Timers::set(const Type& type, const void* event, TimerDelay delay, bool repeats,
                    Entity owner) {
  if (repeats && delay.count() <= 0)
    throw invalid_argument("the period of a timer must be above 0");
  return set(type, event, {delay, repeats ? delay : TimerDelay(0)}, owner);
}

TimerId Timers::set(const Type& type, const void* event, Times times, Entity owner) {
  if (store_.size() >= options_.max_timers) {
    throw limit_exceeded("there are " + std::to_string(store_.size()) +
                         " timers, which is the limit (max_timers)");
  }
  TimerEntry& timer =
      insert({TimerId{store_.last_id + 1}, 0, 0, owner, cause_, &type}, event, times);
  ++store_.last_id;
  if (undo_log_.recording) undo_log_.note_timer(timer);
  return timer.id;
}

void Timers::set_for_host(const Value& event, Times times, Entity cause) {
  insert({TimerId{++store_.last_id}, 0, 0, {}, cause, &event.type()}, event.record(), times);
}

void Timers::restore(TimerId id, const Value& event, Times times, Entity owner) {
  // A higher tick rate may have put a time past the limit, and a hand-off must come back anyway.
  const TimerDelay longest((max_timer_ticks - 1) / tick_rate_);
  insert({id, 0, 0, owner, {}, &event.type()}, event.record(),
         {std::min(times.delay, longest), std::min(times.period, longest)});
}

TimerEntry& Timers::insert(TimerEntry header, const void* event, Times times) {
  header.due = tick_.number + ticks_in(times.delay);
  header.period = times.period.count() == 0 ? 0 : ticks_in(times.period);
  TimerEntry& timer = store_.insert(header, event);
  if (WriteDigest* const writes = current_write_digest) {
    writes->add(WriteDigest::Op::set_timer, digest_timer(timer));
  }
  return timer;
}

bool Timers::cancel(TimerId timer) {
  TimerEntry* const found = store_.find(timer);
  if (found == nullptr) return false;
  undo_log_.recording ? undo_log_.cancel_timer(*found) : store_.erase(*found);
  if (WriteDigest* const writes = current_write_digest) {
    writes->add(WriteDigest::Op::cancel_timer, static_cast<std::uint64_t>(timer));
  }
  return true;
}

std::optional<TimerDelay> Timers::remaining(TimerId timer) const {
  const TimerEntry* const found = store_.find(timer);
  if (found == nullptr) return std::nullopt;
  const std::uint64_t ticks = found->due - std::min(found->due, tick_.number);
  return TimerDelay(static_cast<double>(ticks) / tick_rate_);
}

}  // namespace orrery::detail
