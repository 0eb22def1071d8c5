// Reads what a client sends. See docs/protocol.md.
#pragma once

#include <optional>
#include <span>
#include <variant>

#include "players/credential.hpp"
#include "state/player_batch.hpp"

namespace orrery::server {

struct HelloRecord {
  Credential credential;
  StreamId stream = 0;
  std::uint64_t acknowledged = 0;
};

struct InputRecord {
  /// The timeline of `tick`, unless it is the present one.
  std::optional<std::uint64_t> timeline;
  std::uint64_t sequence = 0;
  std::uint64_t type = 0;
  /// The tick of the frame that the input was based on.
  std::uint64_t tick = 0;
  std::span<const std::byte> value;
};

struct AcknowledgeRecord {
  std::uint64_t through = 0;
};

using ClientRecord = std::variant<HelloRecord, InputRecord, AcknowledgeRecord>;

/// Takes the first record off a message, and points into its bytes. Throws CloseError.
[[nodiscard]] ClientRecord take_client_record(std::string_view& message);

}  // namespace orrery::server
