#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace orrery::load {

/// The client's end of a WebSocket (RFC 6455) to a port of 127.0.0.1. The load shares its cores
/// with the daemon, so this makes one system call to send or to receive, and has no event loop.
class WebSocket {
 public:
  /// Connects and asks for the upgrade. `greeting` is sent once the server has agreed.
  WebSocket(std::uint16_t port, std::string_view subprotocol, std::string greeting);
  WebSocket(const WebSocket&) = delete;
  WebSocket& operator=(const WebSocket&) = delete;
  ~WebSocket();

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Sends a binary message of at most 125 bytes.
  void send(std::string_view message) const;
  /// Reads what has arrived, without waiting, and passes on each whole message. Returns the number
  /// of bytes, framing included. Throws with the server's reason if the connection has ended.
  std::size_t receive(const std::function<void(std::string_view)>& on_message);

 private:
  enum class Opcode : std::uint8_t { continuation = 0, binary = 2, close = 8, ping = 9, pong = 10 };

  void write(std::string_view bytes) const;
  void write_frame(Opcode opcode, std::string_view payload) const;
  /// These two return how many bytes they have used, which is 0 if they need more.
  std::size_t read_upgrade(std::string_view bytes);
  std::size_t read_frame(std::string_view bytes,
                         const std::function<void(std::string_view)>& on_message);

  int descriptor_;
  std::string greeting_;
  bool upgraded_ = false;
  /// The start of a frame whose end has not arrived.
  std::string unread_;
  /// The payloads so far of a message in several frames.
  std::string fragments_;
};

}  // namespace orrery::load
