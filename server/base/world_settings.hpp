#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/settings.hpp"

namespace orrery::server {

// Each of these three throws `std::runtime_error`, saying what is wrong.

std::string parse_world_name(std::string_view text);
/// Reads NAME=HOST:PORT or PREFIX*=HOST:PORT, in whose host `{name}` stands for the world's name.
WorldSettings::Entry parse_world_entry(std::string_view text);
/// Refuses settings with which messages could not pass, or would pass in the clear.
void check_world_settings(const Settings& settings);

/// Takes the world's own entries out of the others, so that all worlds can be given one list.
void drop_own_entries(WorldSettings& worlds);

/// The lines that --check prints.
std::string describe_worlds(const WorldSettings& worlds);

/// Where other worlds send players to this one, or an empty string if that is not known. The
/// players' port must have been bound.
std::string players_url(const PlayerSettings& players);

}  // namespace orrery::server
