#pragma once

#include "base/settings.hpp"
#include "state/game.hpp"

namespace orrery::server {

/// Logs what a game has most likely forgotten, given its declarations and the settings.
void warn_of_player_mistakes(const App& app, std::span<const SystemInfo> schedule,
                             const Settings& settings);

inline constexpr const char* takes_no_players =
    "this game takes no players: it declares no orrery::Players";

}  // namespace orrery::server
