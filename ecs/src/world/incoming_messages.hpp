#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "orrery/host/messages.hpp"
#include "world/entity_group.hpp"

namespace orrery::detail {

/// What an event that another world has sent has besides its value.
struct IncomingMessage {
  std::string from;
  const Type* type;
  /// It has no members unless this is a hand-off.
  EntityGroup group{};
};

/// The messages from other worlds, whose events are in the queues like any others.
struct IncomingMessages {
  /// Those for the next tick, by their events' numbers of arrival.
  std::map<std::uint64_t, IncomingMessage> waiting;
  /// Those of the running or the latest tick.
  host::Arrivals arrivals;

  /// Returns null if the event came from this world.
  [[nodiscard]] IncomingMessage* find(std::uint64_t arrival) {
    if (waiting.empty()) [[likely]] {
      return nullptr;
    }
    const auto found = waiting.find(arrival);
    return found == waiting.end() ? nullptr : &found->second;
  }
};

}  // namespace orrery::detail
