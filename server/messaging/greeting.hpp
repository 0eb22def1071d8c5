#pragma once

#include <string>

#include "state/history.hpp"
#include "state/peer.hpp"

namespace orrery::server {

/// What each world says first on a link. See Hello in exchange.proto.
struct Greeting {
  std::string world;
  std::string to;
  std::uint64_t timeline = 0;
  History history;
  std::string players_url;
  host::MessageId received = 0;
};

/// Says how the world that greets lacks a revision of its own that this one has acted on. Returns
/// an empty string if it has that revision, or if `known` is null.
[[nodiscard]] std::string describe_mismatch(const Greeting& greeting, const Peer* known);

}  // namespace orrery::server
