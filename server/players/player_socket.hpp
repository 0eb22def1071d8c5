#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "players/close_code.hpp"

namespace orrery::server {

/// One open WebSocket. It belongs to one thread, on which all calls but `post` and `address` are
/// made. No call runs the receiver's functions before it returns.
class PlayerSocket {
 public:
  /// The socket keeps its receiver alive until it has called `on_closed`.
  class Receiver {
   public:
    virtual ~Receiver() = default;
    virtual void on_message(std::string_view message) = 0;
    /// Is called once, whoever closed. `left` says that the client did so with CloseCode::left.
    virtual void on_closed(bool left) = 0;
  };

  virtual ~PlayerSocket() = default;

  /// Runs the task on the socket's thread, after those posted before, even if the socket has
  /// closed. A task that throws closes the socket. Once the port has stopped, the task is dropped.
  virtual void post(std::function<void()> task) = 0;
  /// Queues a message. The socket closes itself as too slow if too much waits, or for too long.
  virtual void send(std::string message) = 0;
  /// Whether some message has yet to be handed to the kernel in full.
  [[nodiscard]] virtual bool is_sending() const = 0;
  /// Closes after the queued messages, and receives no more. Only the first call counts.
  virtual void close(CloseCode code, std::string_view reason) = 0;
  /// Ends the handshake, and with it the handshake's limits on time and size.
  virtual void mark_authenticated() = 0;
  /// The client's IP address, which behind a proxy is the one that the proxy gave.
  [[nodiscard]] virtual const std::string& address() const = 0;
};

/// Is called on a new socket's thread.
using AcceptPlayer =
    std::function<std::shared_ptr<PlayerSocket::Receiver>(std::shared_ptr<PlayerSocket>)>;

}  // namespace orrery::server
