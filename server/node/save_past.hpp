#pragma once

#include <string>

#include "journal/encoding.hpp"
#include "state/game.hpp"

namespace orrery::server {

/// Replays the data directory to `settings.replay_to`, and writes that world into the folder
/// `destination`, which then is a backup of it. Throws `std::runtime_error`, also if the folder
/// holds a world already.
void save_past(const Settings& settings, std::unique_ptr<Game> game, const WireCodec& codec,
               const std::string& destination);

}  // namespace orrery::server
