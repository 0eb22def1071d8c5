#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace orrery::server {

/// Why a player's connection ends. docs/protocol.md says what a client does about each.
enum class CloseCode : std::uint16_t {
  left = 1000,
  stopping = 1001,
  too_large = 1009,
  internal = 1011,
  schema_changed = 1012,
  try_later = 1013,
  malformed = 4000,
  unauthenticated = 4001,
  token_expired = 4002,
  refused = 4003,
  kicked = 4004,
  replaced = 4005,
  flood = 4006,
  too_slow = 4007,
  timed_out = 4008,
  /// The reason is the URL of the leader, or empty.
  not_leader = 4009,
  /// The reason is the URL of the world that the player is now in.
  moved = 4010,
};

/// Is thrown to close the connection in hand. The client is given the message.
class CloseError : public std::runtime_error {
 public:
  CloseError(CloseCode code, const std::string& reason) : std::runtime_error(reason), code_(code) {}

  [[nodiscard]] CloseCode code() const { return code_; }

 private:
  CloseCode code_;
};

}  // namespace orrery::server
