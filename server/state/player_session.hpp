#pragma once

#include <orrery/host/messages.hpp>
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

/// An estimate, which is the same in every release.
inline std::size_t verdict_bytes(const PlayerVerdict& verdict) {
  constexpr std::size_t fixed_bytes = 128;
  return fixed_bytes + verdict.reason.size() + verdict.reply.size();
}

/// What the world keeps of an account's latest session.
struct PlayerSession {
  /// Snapshots hold these numbers.
  enum class Phase : std::uint8_t { joining, playing, ended };
  enum class Leaving : std::uint8_t { no, left, kicked };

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
  /// The message that carries its entity to another world, or 0. It takes no input meanwhile.
  host::MessageId hand_off = 0;
  /// Whether it is to end if that entity comes back, which Disconnect needs as its sender.
  Leaving leaving = Leaving::no;
  /// The world that it has gone on in, or an empty string.
  std::string moved_to{};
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
    enum class Cause : std::uint8_t { refused, unable, kicked, moved };

    std::string account;
    Cause cause;
    /// For a player who has moved, the name of the other world.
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
  /// The accounts that have come from another world, and those whose hand-off has come back.
  std::vector<std::string> arrived;
  std::vector<std::string> returned;
};

}  // namespace orrery::server
