#pragma once

#include <map>
#include <string>

namespace orrery::server {

/// Who a player has proved to be. The game gets it as orrery::Connect.
struct Identity {
  std::string account;
  bool guest = false;
  std::map<std::string, std::string> claims{};
};

}  // namespace orrery::server
