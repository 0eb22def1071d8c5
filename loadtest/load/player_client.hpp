#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "load/player_copy.hpp"
#include "load/target.hpp"
#include "load/web_socket.hpp"

namespace orrery::load {

/// Sums what players have sent and received.
struct PlayerTraffic {
  std::uint64_t bytes = 0;
  std::uint64_t frames = 0;
  std::uint64_t incomplete_frames = 0;
  std::uint64_t updates = 0;
  std::uint64_t inputs = 0;
  /// For each input, the time from when it was due until its verdict.
  std::vector<double> verdict_ms;
};

/// Plays the plugin million_players as one guest, by docs/protocol.md.
class PlayerClient {
 public:
  /// Starts to connect, and adds to `traffic` from then on.
  PlayerClient(std::uint16_t port, std::string_view secret, PlayerTraffic& traffic);

  [[nodiscard]] int descriptor() const { return socket_.descriptor(); }
  /// Handles what has arrived. Throws if it is malformed, or if the connection has ended.
  void receive();
  /// Sends a Move, unless too many inputs already wait for their verdicts.
  void move(float x, float z, Clock::time_point due);

  [[nodiscard]] const PlayerCopy& copy() const { return copy_; }
  [[nodiscard]] std::uint64_t ticks_between_frames() const { return ticks_between_frames_; }
  [[nodiscard]] std::uint64_t inputs_sent() const { return inputs_sent_; }
  [[nodiscard]] std::size_t verdicts_awaited() const { return awaited_.size(); }
  /// Counts the verdicts that were repeated, were for no input, or were not acceptances.
  [[nodiscard]] std::uint64_t wrong_verdicts() const { return wrong_verdicts_; }

 private:
  void read_message(std::string_view message);
  void read_welcome(RecordReader body);
  void read_frame(std::string_view body);
  void read_verdicts(RecordReader body);

  PlayerTraffic& traffic_;
  WebSocket socket_;
  PlayerCopy copy_;
  std::uint64_t ticks_between_frames_ = 0;

  /// The sequence numbers up to which it has verdicts, and has said so.
  std::uint64_t settled_ = 0;
  std::uint64_t acknowledged_ = 0;
  /// When each input after `settled_` was due.
  std::deque<Clock::time_point> awaited_;
  std::uint64_t inputs_sent_ = 0;
  std::uint64_t wrong_verdicts_ = 0;
};

}  // namespace orrery::load
