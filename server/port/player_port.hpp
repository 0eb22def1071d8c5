#pragma once

#include <memory>

#include "base/clock.hpp"
#include "base/listener.hpp"
#include "players/player_socket.hpp"
#include "port/access/player_access.hpp"

namespace orrery::server {

/// The port that faces the internet. It turns connections into PlayerSockets, within the limits,
/// and serves the game's page. It knows nothing of what the messages mean.
class PlayerPort {
 public:
  /// Binds `settings.players.listen`. Throws `std::runtime_error`.
  PlayerPort(const Settings& settings, const PlayerAccess& access, Metrics& metrics);
  ~PlayerPort();

  /// The listening address, with the port that was actually bound.
  [[nodiscard]] const Address& address() const { return listener_.address(); }

  void start(AcceptPlayer accept);
  /// Closes every socket as stopping, and cuts off clients that have not answered by the deadline.
  /// No receiver is called, and no posted task runs, afterwards.
  void stop(Time deadline);

 private:
  struct State;
  Listener listener_;
  std::unique_ptr<State> state_;
};

}  // namespace orrery::server
