#pragma once

#include <memory>

#include "load/options.hpp"
#include "load/own_daemon.hpp"
#include "load/workload.hpp"

namespace orrery::load {

/// Returns the variables that set a daemon up for these players.
client::Arguments environment_for_players(const PlayerOptions& options);

/// Connects players to a daemon with that environment, steers them, and decodes all that they are
/// sent. It ends with the world paused.
std::unique_ptr<Workload> make_players(const OwnDaemon& daemon, const Target& target,
                                       const PlayerOptions& options);

}  // namespace orrery::load
