#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "state/identity.hpp"

namespace orrery::server {

/// What a client presents in its Hello.
struct Credential {
  /// The values equal those in the protocol.
  enum class Kind : std::uint8_t { guest_secret, token };

  Kind kind;
  std::string_view text;
};

/// May be called on any thread. Throws CloseError, whose message never holds the credential.
using Authenticate = std::function<Identity(const Credential&)>;

}  // namespace orrery::server
