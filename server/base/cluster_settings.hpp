#pragma once

#include <string>
#include <string_view>

#include "base/settings.hpp"

namespace orrery::server {

/// Whether a HOST:PORT to dial is sure to be on this machine.
bool is_loopback_endpoint(std::string_view endpoint);

// Each of the rest throws `std::runtime_error`, saying what is wrong.

/// Reads etcd://HOST:PORT,HOST:PORT/NAME or kubernetes://NAMESPACE/NAME.
ClusterUrl parse_cluster_url(std::string_view text);
/// Reads the HOST:PORT at which others reach a daemon. The host may be a DNS name.
std::string parse_advertised_address(std::string_view text);
std::string parse_players_url(std::string_view text);
std::string parse_service_name(std::string_view text);

/// Refuses settings with which a member could not work, or would take code from a stranger.
void check_cluster_settings(const Settings& settings);

}  // namespace orrery::server
