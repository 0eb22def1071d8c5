#include "port/web_socket.hpp"

#include <fmt/core.h>

#include <boost/beast/websocket/stream.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "port/beast_stream.hpp"

namespace orrery::server {
namespace {

namespace websocket = boost::beast::websocket;

constexpr std::size_t max_hello_bytes = 16 << 10;
constexpr std::size_t min_read_bytes = 512;
/// What these count as against the client's allowance, besides their bytes.
constexpr std::size_t fragment_cost_bytes = 64;
constexpr std::size_t control_frame_cost_bytes = 4096;

/// As much of the reason as a close frame holds. A client fails one that is not UTF-8.
std::string fit_close_reason(std::string_view reason) {
  constexpr std::size_t max_bytes = 123;
  std::string text = valid_utf8(reason.substr(0, 2 * max_bytes)).substr(0, max_bytes);
  while (!is_utf8(text)) text.pop_back();
  return text;
}

/// A server's frames have no mask, so this is all that a message needs (RFC 6455, section 5.2). It
/// costs far less than Beast's write, whose own frames are written whole and so cannot interleave.
std::string binary_frame_header(std::size_t size) {
  const int size_bytes = size < 126 ? 0 : size <= 0xFFFF ? 2 : 8;
  std::string header{'\x82', static_cast<char>(size_bytes == 0   ? size
                                               : size_bytes == 2 ? 126
                                                                 : 127)};
  for (int byte = size_bytes - 1; byte >= 0; --byte) header += static_cast<char>(size >> 8 * byte);
  return header;
}

/// The close code that Beast has sent by itself, if a read has failed with this error.
std::optional<int> code_sent_for(const boost::system::error_code& error) {
  if (error == websocket::error::bad_frame_payload) return websocket::close_code::bad_payload;
  if (error == websocket::error::message_too_big) return websocket::close_code::too_big;
  if (error == websocket::condition::protocol_violation) {
    return websocket::close_code::protocol_error;
  }
  return std::nullopt;
}

class WebSocket final : public PlayerSocket,
                        public Connection::Protocol,
                        public std::enable_shared_from_this<WebSocket> {
 public:
  WebSocket(const std::shared_ptr<Connection>& connection, std::string address, Time deadline)
      : port_(connection->port()),
        inbox_(connection->thread().inbox()),
        address_(std::move(address)),
        connection_(connection),
        stream_(std::in_place, connection),
        handshake_deadline_(deadline) {}

  void start(const HttpRequest& request) {
    // Beast's own limit would close with no reason.
    stream_->read_message_max(0);
    stream_->control_callback([this](websocket::frame_type, boost::beast::string_view) {
      if (is_open_) connection_->charge(control_frame_cost_bytes);
    });
    stream_->set_option(websocket::stream_base::decorator([](websocket::response_type& response) {
      response.set(boost::beast::http::field::server, "orrery");
      response.set(boost::beast::http::field::sec_websocket_protocol, player_subprotocol);
    }));
    boost::system::error_code error;
    stream_->accept(request, error);
    if (error) {
      ++port_.closes.bad_request;
      return connection_->shut_down();
    }
    is_open_ = true;
    guarded([this] {
      connection_->slot().add_player();
      receiver_ = port_.accept(shared_from_this());
    });
    read();
  }

  void post(std::function<void()> task) override {
    inbox_->post([self = shared_from_this(), task = std::move(task)] { self->guarded(task); });
  }

  void send(std::string message) override {
    if (!is_open_ || !stream_->is_open()) return;
    largest_queued_ = std::max(is_sending() ? largest_queued_ : 0, message.size());
    if (connection_->queued_bytes() + message.size() >
        port_.limits.player_queued_bytes + largest_queued_) {
      return close(CloseCode::too_slow, "the client reads too slowly");
    }
    port_.metrics.player_sent_bytes += message.size();
    connection_->write(binary_frame_header(message.size()));
    connection_->write(message);
    connection_->flush();
  }

  [[nodiscard]] bool is_sending() const override {
    return connection_ && connection_->queued_bytes() > 0;
  }

  void close(CloseCode code, std::string_view reason) override {
    if (!is_open_) return;
    const std::string text = fit_close_reason(reason);
    log_close(int(code), text);
    end(port_.closes.of(code), false);
    // Later, since this may be a call from inside one of Beast's own operations.
    post([this, frame = websocket::close_reason(websocket::close_code(code), text)] {
      if (!stream_ || !stream_->is_open()) return;
      stream_->async_close(frame, [connection = connection_](const boost::system::error_code&) {
        connection->shut_down();
      });
    });
  }

  void mark_authenticated() override { handshake_deadline_.reset(); }

  [[nodiscard]] const std::string& address() const override { return address_; }

  void check_deadlines(Time now) override {
    if (!is_open_ || !stream_->is_open()) return;
    if (handshake_deadline_ && now > *handshake_deadline_) {
      return close(CloseCode::timed_out, "the client did not say Hello in time");
    }
    const std::chrono::seconds stall(port_.limits.player_stall_seconds);
    if (connection_->last_received() >= pinged_at_) {
      if (now - connection_->last_received() < stall) return;
      pinged_at_ = now;
      boost::system::error_code never;
      stream_->ping({}, never);
    } else if (now - pinged_at_ > stall) {
      close(CloseCode::timed_out, "the client did not answer a ping");
    }
  }

  void on_closed() override {
    if (is_open_) end(port_.closes.cut, false);
    // Others may keep this object, on any thread, after the port has gone.
    stream_.reset();
    connection_.reset();
  }

 private:
  /// Runs code from beyond the port, whose failure costs only this client.
  void guarded(const auto& task) {
    try {
      task();
    } catch (const CloseError& error) {
      close(error.code(), error.what());
    } catch (const std::exception& error) {
      log::write(log::Level::error, "a player's connection failed", {{"error", error.what()}});
      close(CloseCode::internal, "the server has failed");
    }
  }

  void log_close(int code, std::string_view reason) const {
    log::write(log::Level::debug, "closing a player's connection",
               {{"address", address_}, {"code", std::to_string(code)}, {"reason", reason}});
  }

  [[nodiscard]] std::size_t max_message_bytes() const {
    return handshake_deadline_ ? max_hello_bytes : port_.limits.player_message_bytes;
  }

  void read() {
    if (!is_open_) return;
    if (received_ == message_.size()) message_.resize(std::max(min_read_bytes, 2 * received_));
    stream_->async_read_some(
        boost::asio::mutable_buffer(&message_[received_], message_.size() - received_),
        [self = shared_from_this()](const boost::system::error_code& error, std::size_t size) {
          error ? self->on_read_failed(error) : self->on_read(size);
        });
  }

  void on_read(std::size_t size) {
    if (is_open_) connection_->charge(fragment_cost_bytes);
    if (!is_open_) return;
    port_.metrics.player_received_bytes += size;
    received_ += size;
    if (stream_->got_text()) return close(CloseCode::malformed, "messages must be binary");
    if (received_ > max_message_bytes()) {
      return close(CloseCode::too_large,
                   fmt::format("a message is at most {} bytes", max_message_bytes()));
    }
    if (stream_->is_message_done()) {
      guarded([this] { receiver_->on_message({message_.data(), std::exchange(received_, 0)}); });
    }
    read();
  }

  void on_read_failed(const boost::system::error_code& error) {
    if (!connection_) return;
    if (is_open_) {
      const bool left = error == websocket::error::closed &&
                        stream_->reason().code == websocket::close_code::normal;
      const std::optional<int> sent = code_sent_for(error);
      if (sent) log_close(*sent, error.message());
      end(left   ? port_.closes.of(CloseCode::left)
          : sent ? port_.closes.of(CloseCode::malformed)
                 : port_.closes.cut,
          left);
    }
    connection_->shut_down();
  }

  /// Ends the socket for its receiver, which need not wait for the closing handshake.
  void end(Count& closes, bool left) {
    is_open_ = false;
    ++closes;
    connection_->slot().remove_player();
    connection_->close_soon();
    connection_->complete(
        [self = shared_from_this(), left](boost::system::error_code, std::size_t) {
          if (const auto receiver = std::exchange(self->receiver_, nullptr))
            receiver->on_closed(left);
        });
  }

  PortContext& port_;
  const std::shared_ptr<PortThread::Inbox> inbox_;
  const std::string address_;
  std::shared_ptr<Connection> connection_;
  std::optional<websocket::stream<BeastStream, false>> stream_;
  std::shared_ptr<Receiver> receiver_;
  bool is_open_ = false;

  std::string message_;
  std::size_t received_ = 0;
  /// The largest message since the queue was last empty, which does not count towards its limit.
  std::size_t largest_queued_ = 0;
  std::optional<Time> handshake_deadline_;
  Time pinged_at_;
};

}  // namespace

void serve_web_socket(const std::shared_ptr<Connection>& connection, const HttpRequest& request,
                      const ClientAddress& address, Time deadline) {
  const auto socket = std::make_shared<WebSocket>(connection, address.text(), deadline);
  connection->set_protocol(socket);
  socket->start(request);
}

}  // namespace orrery::server
