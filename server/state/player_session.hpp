#pragma once

#include <orrery/receipt.hpp>
#include <vector>

#include "state/player_batch.hpp"

namespace orrery::server {

/// The verdict of a player's input, unless that was accepted with no reply.
struct PlayerVerdict {
  std::uint64_t sequence = 0;
  Verdict::Outcome outcome = Verdict::Outcome::accepted;
  std::string reason{};
  /// The packed reply, and the `digest_of_layout` of its type.
  Bytes reply{};
  std::uint64_t reply_layout = 0;
};

/// What the world keeps of an account's latest session.
struct PlayerSession {
  /// Snapshots hold these numbers.
  enum class Phase : std::uint8_t { joining, playing, ended };

  std::string account;
  StreamId stream = 0;
  Phase phase = Phase::joining;
  Entity entity{};
  /// The number of the last input, and the number up to which every input has its verdict.
  std::uint64_t sequence = 0;
  std::uint64_t settled = 0;
  /// Those that the client has not acknowledged, in order.
  std::vector<PlayerVerdict> verdicts{};
  /// Orders the sessions that have ended, so that the oldest is forgotten first.
  std::uint64_t end_number = 0;
};

/// The players' part of a checkpoint.
struct SavedPlayers {
  /// An input or a Connect that has no verdict yet.
  struct Waiting {
    StreamId stream = 0;
    /// 0 for a Connect.
    std::uint64_t sequence = 0;
    /// An input that was refused before it reached the game has none.
    bool has_receipt = false;
  };
  /// The last tick of one run of a daemon that is part of the world's history.
  struct TimelineEnd {
    std::uint64_t timeline = 0;
    std::uint64_t tick = 0;
  };

  std::vector<PlayerSession> sessions;
  std::vector<Waiting> waiting;
  std::vector<TimelineEnd> timelines;
};

/// What a commit means for the players.
struct PlayerReport {
  struct Settled {
    std::string account;
    /// Every input after `from` and up to `through` now has its verdict.
    std::uint64_t from = 0;
    std::uint64_t through = 0;
    std::vector<PlayerVerdict> verdicts{};
  };
  struct Ended {
    /// The game was `unable` to admit the player if Connect failed or had no handler.
    enum class Cause : std::uint8_t { refused, unable, kicked };

    std::string account;
    Cause cause;
    std::string reason;
  };
  struct Event {
    /// Its place in PlayerRules::events.
    std::size_t index;
    Value value;
  };

  std::vector<Settled> settled;
  /// Leaves out the players who left or did not come back.
  std::vector<Ended> ended;
  std::vector<Event> events;
};

}  // namespace orrery::server
