#pragma once

#include <cstdint>
#include <map>
#include <orrery/host/messages.hpp>
#include <string>
#include <variant>
#include <vector>

#include "state/player_session.hpp"

namespace orrery::server {

/// What came from other worlds between two ticks, or what an operator decided about one, as the
/// journal stores it.
struct MessageBatch {
  /// The world that made an entry, and the revision that it had promised by then.
  struct Source {
    std::string world;
    std::uint64_t timeline = 0;
    std::uint64_t revision = 0;
    std::string players_url{};
  };

  struct Messages {
    Source from;
    /// The source has the verdicts of all its messages up to this one.
    host::MessageId acknowledged = 0;
    host::EncodedMessages encoded{};
    /// The sessions that go with a hand-off. Their entities are the source's.
    std::multimap<host::MessageId, PlayerSession> players{};
    /// Whether players could be told where this world is.
    bool players_can_follow = false;
  };

  struct Verdicts {
    Source from;
    std::vector<host::MessageVerdict> verdicts{};
  };

  /// Stops the exchange with all worlds. With no reason, it starts it again.
  struct Suspend {
    std::string reason;
  };
  struct Forget {
    std::string world;
  };
  struct Abandon {
    std::string world;
  };

  using Entry = std::variant<Messages, Verdicts, Suspend, Forget, Abandon>;

  std::vector<Entry> entries;
};

/// Estimates the memory that the entry takes.
[[nodiscard]] std::size_t entry_bytes(const MessageBatch::Entry& entry);

}  // namespace orrery::server
