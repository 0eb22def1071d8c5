#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace orrery::server {

/// Each may do all that those before it may. An anonymous caller has shown no token.
enum class Role { anonymous, reader, gateway, admin };

constexpr std::string_view name_of(Role role) {
  constexpr std::array names{"anonymous", "reader", "gateway", "admin"};
  return names.at(static_cast<std::size_t>(role));
}

/// The least role that may call a method, or nothing if nobody may. `service` is in full:
/// "orrery.v1.WorldService".
std::optional<Role> required_role(std::string_view service, std::string_view method);

}  // namespace orrery::server
