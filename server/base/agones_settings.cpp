#include "base/agones_settings.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <orrery/host/quote.hpp>
#include <stdexcept>

#include "base/cluster_settings.hpp"

namespace orrery::server {

std::string parse_counter_name(std::string_view text) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  throw std::runtime_error(host::quote(text) +
                           " is not a counter's name, of letters, digits, - and _");
}

std::string parse_players_url_pattern(std::string_view text) {
  std::string pattern(text);
  const std::string example = fill_players_url(pattern, "name", "address", 7000);
  if (is_players_url_pattern(example)) {
    throw std::runtime_error(host::quote(text) +
                             " may have only {name}, {address} and {port} in braces");
  }
  parse_players_url(example);
  return pattern;
}

std::string fill_players_url(const std::string& pattern, const std::string& name,
                             const std::string& address, std::int64_t port) {
  const std::string host = address.find(':') == std::string::npos ? address : "[" + address + "]";
  return absl::StrReplaceAll(
      pattern, {{"{name}", name}, {"{address}", host}, {"{port}", std::to_string(port)}});
}

void resolve_agones_settings(Settings& settings) {
  AgonesSettings& agones = settings.agones;
  // A replay that is run in a game server's pod must not speak for that server.
  if (settings.replay_to) {
    agones.http_port.reset();
    return;
  }
  if (!agones.http_port && is_players_url_pattern(settings.players.advertise)) {
    throw std::runtime_error(
        "only Agones can fill in the braces of --players-advertise, and neither "
        "AGONES_SDK_HTTP_PORT nor --agones-port is set");
  }
  if (agones.http_port && settings.cluster.url) {
    throw std::runtime_error(
        "--cluster does not go with Agones, which would allocate a standby as a server of its own; "
        "leave it out, or give --agones-port off");
  }
}

}  // namespace orrery::server
