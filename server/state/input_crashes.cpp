#include "state/input_crashes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/inputs.hpp>
#include <vector>

namespace orrery::server {

void InputCrashes::count(const Blame& blame) {
  last_blamed = blame.crash;
  if (!blame.counts) return;
  OfType& type = by_type[blame.type];
  if (!blame.sender) {
    ++type.without_sender;
    return;
  }
  type.senders.insert(blame.sender);
  ++by_sender[blame.sender].crashes;
}

bool InputCrashes::is_suspended(Entity sender) const {
  const auto found = by_sender.find(sender);
  return found != by_sender.end() && found->second.suspended();
}

void InputCrashes::fail_refused_types(App& app) const {
  for (const auto& [name, type] : by_type) {
    if (!type.refused()) continue;
    host::fail_inputs(
        app, name,
        fmt::format("{} is refused, as inputs of that type keep crashing the game", name));
  }
}

// A suspended sender's timers and events go on, since the game relies on them. Those of a type that
// it has crashed on do not, or they could crash the process without end.
void InputCrashes::fail_suspended_senders(App& app) const {
  constexpr std::string_view reason =
      "the sender is suspended, as its inputs keep crashing the game";
  std::vector<Entity> senders;
  for (const auto& [entity, sender] : by_sender) {
    if (sender.suspended()) senders.push_back(entity);
  }
  if (senders.empty()) return;
  host::fail_inputs_from(app, senders, reason);
  for (const auto& [name, type] : by_type) {
    if (type.refused()) continue;
    senders.clear();
    std::ranges::copy_if(type.senders, std::back_inserter(senders),
                         [this](Entity sender) { return is_suspended(sender); });
    host::fail_inputs_from(app, senders, name, reason);
  }
}

}  // namespace orrery::server
