#include "orrery/host/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "orrery/app.hpp"
#include "orrery/host/player_rules.hpp"
#include "world/world_core.hpp"

namespace orrery::host {
namespace {

/// Returns null unless the type is an input or an event.
detail::EventQueue* input_queue(const App& app, std::string_view name) {
  const detail::WorldCore& core = detail::WorldCore::of(app.world());
  const Type* const type = core.registry.find(name);
  return type != nullptr && detail::is_message(*type) ? &core.events.of(*type) : nullptr;
}

// Moving them spares each tick from passing over them. Timers that are held back stay overdue, so
// they are left alone, or each tick would walk them all.
void put_off_due_timers(detail::WorldCore& core, const Type& type,
                        std::span<const Entity> culprits) {
  detail::TimerStore& timers = core.storage.timers;
  const auto queue = timers.queues().find(type.id());
  if (queue == timers.queues().end() || core.holds_back_timers(type)) return;
  const std::uint64_t next_tick = core.tick.number + 1;
  std::vector<detail::TimerEntry*> due;
  for (const auto& [order, timer] : queue->second.by_due) {
    if (timer->due > next_tick) break;
    if (std::ranges::binary_search(culprits, timer->culprit())) due.push_back(timer);
  }
  const auto second = static_cast<std::uint64_t>(std::ceil(core.tick_rate));
  for (detail::TimerEntry* timer : due) timers.reschedule(*timer, next_tick + second);
}

bool is_waiting(const App& app, const InputId& input) {
  detail::EventQueue* const queue = input_queue(app, input.type);
  if (queue == nullptr) return false;
  bool found = false;
  queue->each_waiting([&](const detail::EventOrigin& origin, const void* record) {
    found = found || (origin.arrival == input.arrival && origin.timer == input.timer &&
                      detail::digest_fields(queue->type(), record) == input.digest);
  });
  return found;
}

bool has_timer(const App& app, const InputId& input) {
  detail::TimerEntry* const timer =
      detail::WorldCore::of(app.world()).storage.timers.find(input.timer);
  return timer != nullptr && timer->type->name() == input.type &&
         detail::digest_fields(*timer->type, timer->record()) == input.digest;
}

}  // namespace

bool has_input(const App& app, const InputId& input) {
  return has_timer(app, input) || is_waiting(app, input);
}

void fail_input(App& app, const InputId& input, std::string_view reason) {
  // An Answer may owe a refund, so it stays, for the rules on repeated crashes to hold back.
  if (has_timer(app, input) && !input_queue(app, input.type)->holds_answers) {
    app.world().cancel(input.timer);
  }
  if (!is_waiting(app, input)) return;
  // A repeating timer may have delivered the same event again, for a reader that is behind.
  const auto goes = [&](const detail::EventOrigin& origin) {
    return input.timer == TimerId{} ? origin.arrival == input.arrival : origin.timer == input.timer;
  };
  input_queue(app, input.type)->remove_inputs_if(goes, reason);
}

void fail_inputs(App& app, std::string_view type, std::string_view reason) {
  detail::EventQueue* const queue = input_queue(app, type);
  if (queue == nullptr) return;
  queue->refused = true;
  queue->remove_inputs_if([](const auto& /*origin*/) { return true; }, reason);
}

void fail_inputs_from(App& app, std::span<const Entity> senders, std::string_view reason) {
  if (senders.empty()) return;
  const detail::WorldCore& core = detail::WorldCore::of(app.world());
  const auto is_theirs = [&](const detail::EventOrigin& origin) {
    return origin.timer == TimerId{} && std::ranges::binary_search(senders, origin.sender);
  };
  for (const Type* type : core.registry.types()) {
    // The host sends Disconnect, and the game relies on it.
    if (type->kind() != Kind::input || type == player_rules(app).disconnect) continue;
    core.events.of(*type).remove_inputs_if(is_theirs, reason);
  }
}

void fail_inputs_from(App& app, std::span<const Entity> senders, std::string_view type,
                      std::string_view reason) {
  detail::EventQueue* const queue = input_queue(app, type);
  if (queue == nullptr || senders.empty()) return;
  put_off_due_timers(detail::WorldCore::of(app.world()), queue->type(), senders);
  const auto is_theirs = [&](const detail::EventOrigin& origin) {
    return std::ranges::binary_search(senders, origin.culprit());
  };
  queue->remove_inputs_if(is_theirs, reason);
}

bool has_overdue_inputs(const App& app, std::string_view type) {
  detail::EventQueue* const queue = input_queue(app, type);
  return queue != nullptr && !queue->tracked().empty();
}

}  // namespace orrery::host
