#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <orrery/host/messages.hpp>
#include <string>
#include <vector>

namespace orrery::server {

/// What a world keeps of another that it has heard from.
struct Peer {
  /// The latest of the peer's revisions that this world has acted on. The peer's history must
  /// always hold it.
  std::uint64_t timeline = 0;
  std::uint64_t revision = 0;
  std::string players_url{};
  /// The id of the peer's last message. One with no higher id is a repeat.
  host::MessageId received = 0;
  /// Those that the peer has not acknowledged, in order.
  std::deque<host::MessageVerdict> verdicts{};
  /// This world's revision when it last heard from the peer.
  std::uint64_t heard_at = 0;
};

/// The part of a checkpoint that concerns other worlds. The outbox is in the image.
struct SavedMessaging {
  /// A player who arrives with a message, and its entity in the world that it leaves.
  struct Player {
    std::string account;
    Entity entity;
  };
  /// A message that gets its verdict in the next tick.
  struct Waiting {
    /// Empty if the world has been forgotten since.
    std::string world;
    host::MessageId id = 0;
    /// As in host::Delivery.
    std::uint64_t arrival = 0;
    std::vector<Player> players{};
  };

  /// The name under which this world has heard from its peers, or an empty string.
  std::string name;
  /// Why it exchanges no messages until an operator claims it, or an empty string.
  std::string suspension;
  std::map<std::string, Peer> peers;
  std::vector<Waiting> waiting;
};

/// What a commit means for the exchange of messages.
struct MessageReport {
  /// The number of verdicts that this world gave, and got.
  std::map<Verdict::Outcome, std::uint64_t> received;
  std::map<Verdict::Outcome, std::uint64_t> answered;
  /// The number of hand-offs.
  std::uint64_t arrived = 0;
  std::uint64_t departed = 0;
  std::uint64_t returned = 0;
  /// Why a message that was sent or received was invalid, if any was.
  std::string misfit;
};

}  // namespace orrery::server
