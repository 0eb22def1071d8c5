#pragma once

#include "client/client.hpp"
#include "load/player_pool.hpp"
#include "load/report.hpp"

namespace orrery::load {

/// Waits for the last verdicts, and then pauses the world to check every player's inputs and copy
/// against it. A copy should hold the `nearest` entities.
void audit_players(const client::Client& client, PlayerPool& pool, std::size_t nearest,
                   Report& report);

}  // namespace orrery::load
