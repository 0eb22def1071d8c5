// The writes by which Agones reaches a game. They are ordinary requests, so that the journal stores
// and replays them as it does a client's.
#pragma once

#include "agones/game_server.hpp"
#include "state/write.hpp"

namespace orrery::server {

/// Emits an Allocated. Its request id is the same for the same allocation.
std::shared_ptr<const Request> emit_allocated(const GameServer& server);

/// Sets the resource MatchLifecycle.
std::shared_ptr<const Request> set_lifecycle(const std::string& server,
                                             const std::string& allocation, bool ended);

}  // namespace orrery::server
