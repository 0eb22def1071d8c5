#pragma once

#include <absl/functional/any_invocable.h>

#include <boost/asio/ip/tcp.hpp>
#include <memory>
#include <optional>

#include "port/connection_limits.hpp"
#include "port/port_context.hpp"
#include "port/port_thread.hpp"
#include "port/tls_session.hpp"

namespace orrery::server {

/// A client's stream of bytes, over TLS or not. A write never waits: what the kernel does not take
/// is queued. Reads are metered, so that no client can keep its thread busy. It belongs to one
/// thread, and no call runs a completion or `Protocol::on_closed` before it returns.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  /// What is spoken on the connection: HTTP, and then perhaps WebSocket.
  class Protocol {
   public:
    virtual ~Protocol() = default;
    /// Is called a few times a second.
    virtual void check_deadlines(Time now) = 0;
    /// The connection has a reason of its own to end. This may be called more than once.
    virtual void close(CloseCode code, std::string_view reason) = 0;
    virtual void on_closed() = 0;
  };

  using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp,
                                                  boost::asio::io_context::executor_type>;
  using Completion = absl::AnyInvocable<void(boost::system::error_code, std::size_t)>;

  /// `tls` is null for plain text.
  Connection(PortContext& port, PortThread& thread, Socket socket, SSL_CTX* tls,
             std::unique_ptr<ConnectionLimits::Slot> slot);

  [[nodiscard]] PortContext& port() const { return port_; }
  [[nodiscard]] PortThread& thread() const { return thread_; }
  [[nodiscard]] ConnectionLimits::Slot& slot() const { return *slot_; }
  /// The connection keeps the protocol alive until it has closed.
  void set_protocol(std::shared_ptr<Protocol> protocol) { protocol_ = std::move(protocol); }

  void read(std::span<char> buffer, Completion done);
  /// Counts work that the client has caused against its allowance, as so many bytes.
  void charge(std::size_t bytes);
  [[nodiscard]] Time last_received() const { return last_received_; }

  /// Adds to what the next `flush` sends.
  void write(std::string_view bytes) { (tls_ ? plain_ : queue_).append(bytes); }
  void flush();
  [[nodiscard]] std::size_t queued_bytes() const { return queue_.size() - sent_; }
  /// Calls `done` once nothing is queued, unless the connection closes first. It gets an error if
  /// a send has failed, after which nothing reaches the client.
  void when_sent(Completion done);
  /// Calls `done` later, with no error.
  void complete(Completion done, std::size_t size = 0);

  /// Sends what is queued, and closes once the client has. To close with bytes unread would reset
  /// the connection, and the client could lose the last that it was sent.
  void shut_down();
  /// Leaves the client a short time to finish.
  void close_soon();
  void close();
  [[nodiscard]] bool is_open() const { return socket_.is_open(); }

  void check(Time now);
  void stop(Time deadline);

 private:
  void receive(std::span<char> buffer, Completion done);
  void decrypt(std::span<char> buffer, Completion done);
  void send_queue();
  void wait_until_writable();
  void report_sent(Completion done);
  void discard_input();

  PortContext& port_;
  PortThread& thread_;
  Socket socket_;
  std::optional<TlsSession> tls_;
  std::unique_ptr<ConnectionLimits::Slot> slot_;
  std::shared_ptr<Protocol> protocol_;

  /// For bytes that are to be decrypted or discarded.
  std::string scratch_;
  TokenBucket allowance_;
  bool flooded_ = false;
  Time last_received_ = Time::clock::now();

  std::string plain_;
  std::string queue_;
  std::size_t sent_ = 0;
  /// While the kernel takes no more, when it last took some.
  std::optional<Time> blocked_since_;
  boost::system::error_code send_error_;
  Completion on_sent_;

  bool shutting_down_ = false;
  Time close_at_ = Time::max();
};

}  // namespace orrery::server
