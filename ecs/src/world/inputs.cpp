#include "orrery/host/inputs.hpp"

#include "orrery/app.hpp"
#include "world/world_core.hpp"

namespace orrery::host {
namespace {

/// Returns null unless the type is an input or an event.
detail::EventQueue* input_queue(const App& app, std::string_view name) {
  const detail::WorldCore& core = detail::WorldCore::of(app.world());
  const Type* const type = core.registry.find(name);
  return type != nullptr && detail::is_message(*type) ? &core.events.of(*type) : nullptr;
}

}  // namespace

bool has_input(const App& app, const InputId& input) {
  detail::EventQueue* const queue = input_queue(app, input.type);
  if (input.timer == TimerId{}) return queue != nullptr && queue->holds(input);
  detail::TimerEntry* const timer =
      detail::WorldCore::of(app.world()).storage.timers.find(input.timer);
  return timer != nullptr && timer->type->name() == input.type &&
         detail::digest_fields(*timer->type, timer->record()) == input.digest;
}

void fail_input(App& app, const InputId& input, std::string_view reason) {
  if (!has_input(app, input) || app.world().cancel(input.timer)) return;
  input_queue(app, input.type)->remove(input.position, reason);
}

void fail_inputs(App& app, std::string_view type, std::string_view reason) {
  if (detail::EventQueue* const queue = input_queue(app, type)) queue->remove_all(reason);
}

bool has_overdue_inputs(const App& app, std::string_view type) {
  detail::EventQueue* const queue = input_queue(app, type);
  return queue != nullptr && !queue->tracked().empty();
}

}  // namespace orrery::host
