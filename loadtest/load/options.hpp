#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/endpoint.hpp"

namespace orrery::load {

/// Configures the spawns and despawns, and the Observe streams that check them.
struct ChurnOptions {
  /// The number of spawns a second, which is also the number of despawns.
  std::uint32_t rate = 20'000;
  std::uint32_t batch = 200;
  std::uint32_t streams = 4;
  std::string bundle = "Character";
};

/// Configures the mode `gateways`.
struct GatewayOptions {
  std::uint32_t gateways = 4;
  /// The total number of views, which the gateways share equally.
  std::uint32_t views = 500;
  /// About how many entities a view holds.
  std::uint32_t held = 200;
  std::uint32_t every_ticks = 3;
  /// The number of inputs a second.
  std::uint32_t inputs = 10'000;
  /// The number of extra gateways that read nothing until the end. Each has as many views as a
  /// normal gateway.
  std::uint32_t stalled = 0;
  /// All views follow one entity.
  bool crowd = false;
};

/// Configures the mode `transfers`.
struct TransferOptions {
  /// The number of transfers a second. With 0, each caller sends as soon as it has its answer.
  std::uint32_t rate = 0;
  std::uint32_t callers = 8;
  std::uint32_t per_call = 2000;
  double refused_percent = 0;
};

/// Configures the mode `players`.
struct PlayerOptions {
  std::uint32_t players = 1000;
  /// How many entities a player sees.
  std::uint32_t held = 200;
  /// The number of inputs a second from each player.
  std::uint32_t inputs = 10;
  /// All players are in one spot.
  bool crowd = false;
};

/// Configures the mode `handoffs`.
struct HandOffOptions {
  /// The second world's HOST:PORT, if the first is the target.
  std::string second_target;
};

/// Holds the command line of orrery-load.
struct Options {
  /// If the target is empty, orrery-load starts its own daemon with `daemon_flags`.
  client::Endpoint endpoint{.target = ""};
  std::vector<std::string> daemon_flags;
  std::uint32_t seconds = 30;
  ChurnOptions churn;
  std::optional<GatewayOptions> gateways;
  /// If set, it is the run's only workload.
  std::optional<TransferOptions> transfers;
  /// If set, there is no churn.
  std::optional<PlayerOptions> players;
  /// If set, the run has two worlds, and no churn.
  std::optional<HandOffOptions> hand_offs;
  bool timing_gates = true;
};

}  // namespace orrery::load
