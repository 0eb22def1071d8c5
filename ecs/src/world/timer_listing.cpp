#include "orrery/host/timers.hpp"

#include <algorithm>

#include "world/world_core.hpp"

namespace orrery {
namespace {

using detail::TimerEntry;

host::TimerInfo info_of(TimerEntry& timer) {
  return {timer.id, timer.due, timer.period, timer.owner, Value(*timer.type, timer.record())};
}

}  // namespace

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
    list.matched += queue.by_due.size();
    auto next = queue.by_due.begin();
    for (std::size_t left = std::min(filter.limit, queue.by_due.size()); left > 0; --left) {
      candidates.push_back(next++->second);
    }
  }
  std::ranges::sort(candidates, {}, &TimerEntry::order);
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

}  // namespace orrery
