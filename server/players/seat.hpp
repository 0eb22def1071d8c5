#pragma once

#include <memory>
#include <optional>

#include "players/player_capture.hpp"
#include "players/player_connection.hpp"

namespace orrery::server {

/// The tick thread's side of one connection to a session. It outlasts the connection by the grace
/// period, and a new connection gets a new one.
struct Seat {
  enum class Stage : std::uint8_t {
    /// Its Join waits for the next batch.
    hello,
    /// Its Join waits behind inputs that earlier batches had no room for.
    queued,
    /// Its Connect waits for a verdict.
    joining,
    /// Its Welcome waits for the disk.
    admitted,
    welcomed,
  };

  /// Null while the player is away.
  std::shared_ptr<PlayerConnection> connection;
  Mailbox::Hello hello{};
  Stage stage = Stage::hello;
  /// When the player connected, or was cut off.
  Time since = Time::clock::now();
  /// Whether the client said that it will not come back.
  bool left = false;
  /// Whether its session has ended or was refused. Its client is told once that is on disk.
  bool ended = false;
  /// Events and verdicts, which go with the next frame.
  PlayerConnection::Records unsent{};
  PlayerCapture::Viewer viewer{};

  [[nodiscard]] bool is_playing() const { return connection && stage == Stage::welcomed; }

  void flush(std::shared_ptr<PlayerFrame> frame = nullptr) {
    if (!is_playing() || (!frame && unsent.bytes.empty())) return;
    connection->post(std::move(frame), std::exchange(unsent, {}));
  }

  void close(CloseCode code, std::string reason) {
    if (!connection) return;
    flush();
    connection->post_close(code, std::move(reason));
    start_grace();
  }

  void start_grace() {
    connection = nullptr;
    viewer = {};
    since = Time::clock::now();
    unsent = {};
  }
};

}  // namespace orrery::server
