#pragma once

#include <atomic>
#include <optional>

#include "agones/game_server.hpp"
#include "node/node.hpp"

namespace orrery::server {

/// The daemon's side of orrery/match.hpp. It gives the game its allocations, and winds the world
/// down once the game has ended its match. Only the tick thread may use it, except where noted.
class MatchHost {
 public:
  MatchHost(Node& node, const WireCodec& codec) : node_(node), codec_(codec) {}

  /// Takes the next step, if one is due. Throws if the node refuses a write, and may then be called
  /// again.
  void advance(const GameServer& server);
  /// Whether the latest `advance` found that the game has ended its match.
  [[nodiscard]] bool has_ended() const { return ended_; }
  /// Whether the process can now end with nothing lost. Any thread may ask.
  [[nodiscard]] bool is_over() const { return over_; }

 private:
  void warn_if_undeclared();
  void write(const std::shared_ptr<const Request>& request);
  void wind_down();
  /// Says what the world still has to hear from other worlds, or returns an empty string.
  [[nodiscard]] std::string unfinished_business() const;
  [[nodiscard]] bool has_unacknowledged_verdicts() const;
  void finish();

  Node& node_;
  const WireCodec codec_;
  bool warned_undeclared_ = false;
  bool ended_ = false;
  /// The tick since which the ended match has had nothing to wait for.
  std::optional<std::uint64_t> quiet_since_;
  std::optional<Time> ended_at_;
  /// When to log next what the ended match waits for.
  Time next_warning_;
  std::atomic<bool> finishing_ = false;
  std::atomic<bool> over_ = false;
};

}  // namespace orrery::server
