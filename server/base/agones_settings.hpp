#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/settings.hpp"

namespace orrery::server {

/// These two throw `std::runtime_error`, saying what is wrong with the text.
std::string parse_counter_name(std::string_view text);
/// Takes a players' URL in which `{name}`, `{address}` and `{port}` may stand for a GameServer's.
std::string parse_players_url_pattern(std::string_view text);

inline bool is_players_url_pattern(std::string_view url) {
  return url.find('{') != std::string_view::npos;
}
std::string fill_players_url(const std::string& pattern, const std::string& name,
                             const std::string& address, std::int64_t port);

/// Turns Agones off for a replay. Throws `std::runtime_error` if the settings do not go together.
void resolve_agones_settings(Settings& settings);

}  // namespace orrery::server
