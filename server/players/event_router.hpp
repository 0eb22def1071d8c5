#pragma once

#include <functional>
#include <span>

#include "state/state_machine.hpp"

namespace orrery::server {

/// Encodes a tick's events, and says who gets each. `send` is given an account and records for it.
/// Returns the records that are for everyone.
std::string route_events(const StateMachine& state, std::span<const PlayerReport::Event> events,
                         const std::function<void(const std::string&, std::string_view)>& send);

}  // namespace orrery::server
