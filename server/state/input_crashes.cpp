#include "state/input_crashes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/inputs.hpp>
#include <vector>

namespace orrery::server {

void InputCrashes::count(const Blame& blame, std::span<const std::string> accounts) {
  last_blamed = blame.crash;
  if (!blame.counts) return;
  for (const std::string& name : accounts) {
    OfAccount& account = by_account[name];
    account = {{account.crashes + 1}, blame.type, blame.sender};
  }
  OfType& type = by_type[blame.type];
  if (!blame.sender) {
    ++type.without_sender;
    return;
  }
  type.senders.insert(blame.sender);
  ++by_sender[blame.sender].crashes;
}

void InputCrashes::allow(const std::string& type, Entity sender) {
  by_type.erase(type);
  by_sender.erase(sender);
  std::erase_if(by_account, [&](const auto& entry) {
    return sender ? entry.second.sender == sender : entry.second.type == type;
  });
}

bool InputCrashes::is_suspended(const std::string& account) const {
  const auto found = by_account.find(account);
  return found != by_account.end() && found->second.suspended();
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
