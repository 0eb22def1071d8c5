// A small game with a type of each kind, to try requests on.
#pragma once

#include "running_daemon.hpp"

namespace orrery::server {

void build_fleet(App& app);

/// A method, and a request to it that uses most of its fields. The ids are of the three ships.
std::vector<std::pair<std::string, std::string>> sound_requests();

/// How the call ended, or OK if it gave a first message.
Status outcome_of(RunningDaemon& daemon, const std::string& method, const std::string& request);

}  // namespace orrery::server
