// A small game with a type of each kind, to try requests on.
#pragma once

#include "running_daemon.hpp"

namespace orrery::server {

void build_fleet(App& app);

/// For each method, valid requests that use most of its fields. The ids are the three ships'.
std::vector<std::pair<std::string, std::string>> valid_requests();

/// How the call ended, or OK if it gave a first message.
Status outcome_of(RunningDaemon& daemon, const std::string& method, const std::string& request);

}  // namespace orrery::server
