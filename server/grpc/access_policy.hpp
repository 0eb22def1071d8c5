#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace orrery::server {

/// Each role may do all that the roles before it may. An anonymous caller has shown no token.
enum class Role { anonymous, reader, gateway, admin };

constexpr std::string_view name_of(Role role) {
  constexpr std::array names{"anonymous", "reader", "gateway", "admin"};
  return names.at(static_cast<std::size_t>(role));
}

/// The lowest role that may call a method, or nullopt if none may. `service` is fully qualified.
std::optional<Role> required_role(std::string_view service, std::string_view method);

}  // namespace orrery::server
