#pragma once

#include <string_view>

#include "port/access/jwt_keys.hpp"
#include "state/identity.hpp"

namespace orrery::server {

/// No token's account starts with this.
inline constexpr std::string_view guest_prefix = "guest:";

/// Verifies a signed token (RFC 7519), by the practices of RFC 8725. Throws CloseError, whose
/// message holds nothing from the token.
Identity verify_jwt(std::string_view token, const JwtKeys& keys, std::string_view issuer,
                    std::string_view audience);

}  // namespace orrery::server
