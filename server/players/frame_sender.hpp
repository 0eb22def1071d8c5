#pragma once

#include <vector>

#include "node/node.hpp"
#include "players/seat.hpp"

namespace orrery::server {

/// Decides at which ticks each player gets frames, captures them, and posts them to the
/// connections. Only the tick thread may use it.
class FrameSender {
 public:
  FrameSender(const Settings& settings, Node& node);

  /// The ticks between a player's frames.
  [[nodiscard]] std::uint64_t frame_ticks() const { return frame_ticks_; }
  /// Drops all seats, and takes the world's tick rate. Call it before the first tick.
  void restart();
  /// Takes the game's rules.
  void bind(std::shared_ptr<const PlayerSchema> schema);
  /// The seat gets frames from its Welcome until it ends or loses its connection.
  void add(std::shared_ptr<Seat> seat);
  void on_tick();

 private:
  /// The players whose frames are of the same ticks.
  struct Group {
    std::vector<std::shared_ptr<Seat>> seats;
    PlayerCapture::History history;
  };

  void send(std::span<Seat* const> seats, PlayerCapture::History& history);
  void report_skipped(std::size_t frames, const std::string& cause);

  const StateMachine& state_;
  Metrics& metrics_;
  const double frame_rate_;
  std::uint64_t frame_ticks_ = 1;
  /// By the remainder of their ticks, when divided by `frame_ticks_`.
  std::vector<Group> groups_;
  PlayerCapture capture_;
  Time next_warning_;
};

}  // namespace orrery::server
