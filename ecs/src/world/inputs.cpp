#include "orrery/host/inputs.hpp"

#include "orrery/app.hpp"
#include "world/world_core.hpp"

namespace orrery::host {
namespace {

/// Returns null unless the type is an input.
detail::EventQueue* input_queue(const App& app, std::string_view name) {
  const detail::WorldCore& core = detail::WorldCore::of(app.world());
  const Type* const type = core.registry.find(name);
  return type != nullptr && type->kind() == Kind::input ? &core.events.of(*type) : nullptr;
}

}  // namespace

bool has_input(const App& app, const InputId& input) {
  detail::EventQueue* const queue = input_queue(app, input.type);
  return queue != nullptr && queue->holds(input);
}

void fail_input(App& app, const InputId& input, std::string_view reason) {
  if (has_input(app, input)) input_queue(app, input.type)->remove(input.position, reason);
}

void fail_inputs(App& app, std::string_view type, std::string_view reason) {
  if (detail::EventQueue* const queue = input_queue(app, type)) queue->remove_all(reason);
}

bool has_overdue_inputs(const App& app, std::string_view type) {
  detail::EventQueue* const queue = input_queue(app, type);
  return queue != nullptr && !queue->tracked().empty();
}

}  // namespace orrery::host
