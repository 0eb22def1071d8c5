#pragma once

#include <atomic>

#include "base/metrics.hpp"
#include "base/settings.hpp"
#include "base/token_bucket.hpp"
#include "players/client_records.hpp"
#include "players/frame_encoder.hpp"
#include "players/input_limits.hpp"
#include "players/mailbox.hpp"
#include "players/player_socket.hpp"

namespace orrery::server {

/// The protocol's side of one socket. It checks what the client sends and encodes its frames, both
/// on the socket's thread. The tick thread calls the functions that post to that.
class PlayerConnection final : public PlayerSocket::Receiver,
                               public std::enable_shared_from_this<PlayerConnection> {
 public:
  /// Encoded records, and the number up to which they and earlier ones hold verdicts.
  struct Records {
    std::string bytes;
    std::uint64_t settled = 0;
  };
  /// Where a client's inputs start from.
  struct Admission {
    std::shared_ptr<const PlayerSchema> schema;
    StreamId stream = 0;
    std::uint64_t sequence = 0;
    std::uint64_t acknowledged = 0;
  };

  PlayerConnection(const std::shared_ptr<PlayerSocket>& socket, Authenticate authenticate,
                   Mailbox& mailbox, const Settings& settings, Metrics& metrics);

  void on_message(std::string_view message) override;
  void on_closed(bool left) override;

  /// Is set before the first mail.
  [[nodiscard]] const std::string& account() const { return account_; }

  void post_welcome(Admission admission, Records welcome);
  /// Sends the frame, if there is one and the client has taken the last, and then the records.
  void post(std::shared_ptr<PlayerFrame> frame, Records records);
  /// Whether the last frame that was posted has yet to be encoded.
  [[nodiscard]] bool has_frame_posted() const { return frame_posted_; }
  /// Sends a heartbeat, unless something was sent since the last call.
  void post_heartbeat();
  void post_close(CloseCode code, std::string reason);

 private:
  template <class Task>
  void on_socket_thread(Task task);

  void receive(PlayerSocket& socket, const HelloRecord& hello);
  void receive(PlayerSocket& socket, const InputRecord& input);
  void receive(PlayerSocket& socket, const AcknowledgeRecord& acknowledge);
  /// Throws once the client has sent faster than its rate for too long.
  void spend(double inputs);
  void encode(PlayerSocket& socket, PlayerFrame& frame, std::string& message);
  void send(PlayerSocket& socket, std::string message, const Records& records);

  std::weak_ptr<PlayerSocket> socket_;
  Authenticate authenticate_;
  Mailbox& mailbox_;
  const Settings& settings_;
  Metrics& metrics_;
  std::string account_;
  std::atomic<bool> frame_posted_ = false;

  // Only the socket's thread uses the rest.
  bool closed_ = false;
  /// It has no schema until Welcome. Its numbers follow the client's.
  Admission admission_;
  std::uint64_t settled_ = 0;
  TokenBucket allowance_;
  FrameEncoder encoder_;
  /// Whether the socket may still hold some of the last frame.
  bool frame_unsent_ = false;
  bool sent_lately_ = false;
  bool warned_ = false;
};

}  // namespace orrery::server
