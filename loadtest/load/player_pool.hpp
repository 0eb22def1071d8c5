#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <utility>

#include "load/player_client.hpp"

namespace orrery::load {

/// Holds the connections of many players, which one thread at a time serves.
class PlayerPool {
 public:
  PlayerPool();
  PlayerPool(const PlayerPool&) = delete;
  PlayerPool& operator=(const PlayerPool&) = delete;
  ~PlayerPool();

  /// Connects this many guests to a port of 127.0.0.1, and waits until each has a frame.
  void connect(std::uint16_t port, std::uint32_t count);
  /// Handles all that has arrived, without waiting.
  void receive();
  /// Receives until `condition` holds for every player, and says whether it did within `timeout`.
  bool receive_until(const std::function<bool(const PlayerClient&)>& condition,
                     std::chrono::seconds timeout);

  [[nodiscard]] std::deque<PlayerClient>& players() { return players_; }
  /// Returns the traffic since the last call.
  PlayerTraffic take_traffic() { return std::exchange(traffic_, {}); }

 private:
  int epoll_;
  PlayerTraffic traffic_;
  std::deque<PlayerClient> players_;
};

}  // namespace orrery::load
