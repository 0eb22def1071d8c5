#include "port/connection.hpp"

#include <netinet/tcp.h>
#include <sys/socket.h>

#include "players/input_limits.hpp"

namespace orrery::server {
namespace {

using boost::system::error_code;

constexpr std::size_t scratch_bytes = 4096;
/// What a read costs besides its bytes, so that a byte at a time is no cheaper for the client.
constexpr std::size_t read_cost_bytes = 64;
/// The kernel takes no more while it has this much unsent, so a slow reader soon shows.
constexpr int kernel_unsent_bytes = 16 << 10;
constexpr std::size_t kept_buffer_bytes = 16 << 10;

/// About twice what a client can send within the protocol's limit on inputs, so that limit comes
/// first, with its more exact reason.
TokenBucket read_allowance(const Limits& limits) {
  constexpr double bytes_per_input = 768;
  return {bytes_per_input * double(limits.player_inputs_per_second + 16),
          bytes_per_input * burst_inputs + 2 * double(limits.player_message_bytes)};
}

void clear_and_shrink(std::string& buffer) {
  buffer.clear();
  if (buffer.capacity() > kept_buffer_bytes) buffer.shrink_to_fit();
}

}  // namespace

Connection::Connection(PortContext& port, PortThread& thread, Socket socket, SSL_CTX* tls,
                       std::unique_ptr<ConnectionLimits::Slot> slot)
    : port_(port),
      thread_(thread),
      socket_(std::move(socket)),
      slot_(std::move(slot)),
      allowance_(read_allowance(port.limits)) {
  if (tls != nullptr) tls_.emplace(*tls);
  setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kernel_unsent_bytes,
             sizeof kernel_unsent_bytes);
}

void Connection::read(std::span<char> buffer, Completion done) {
  if (buffer.empty()) return complete(std::move(done));
  tls_ ? decrypt(buffer, std::move(done)) : receive(buffer, std::move(done));
}

void Connection::receive(std::span<char> buffer, Completion done) {
  // A client that floods is not read again. The completion is dropped, and the deadline closes.
  if (flooded_) return;
  socket_.async_read_some(boost::asio::mutable_buffer(buffer.data(), buffer.size()),
                          [self = shared_from_this(), done = std::move(done)](
                              const error_code& error, std::size_t size) mutable {
                            self->last_received_ = Time::clock::now();
                            self->charge(size + read_cost_bytes);
                            done(error, size);
                          });
}

void Connection::decrypt(std::span<char> buffer, Completion done) {
  const bool was_established = tls_->is_established();
  const std::optional<std::size_t> size = tls_->read(buffer, queue_);
  send_queue();
  if (!size) {
    if (!was_established) ++port_.closes.tls;
    return complete([done = std::move(done)](error_code, std::size_t) mutable {
      done(boost::asio::error::eof, 0);
    });
  }
  if (*size > 0) return complete(std::move(done), *size);

  scratch_.resize(scratch_bytes);
  receive(scratch_,
          [this, buffer, done = std::move(done)](error_code error, std::size_t received) mutable {
            if (error) return done(error, 0);
            if (!is_open()) return done(boost::asio::error::operation_aborted, 0);
            tls_->receive({scratch_.data(), received});
            decrypt(buffer, std::move(done));
          });
}

void Connection::charge(std::size_t bytes) {
  if (flooded_ || allowance_.take(double(bytes), last_received_) || !is_open()) return;
  flooded_ = true;
  close_soon();
  protocol_->close(CloseCode::flood, "the client sends too much");
}

void Connection::flush() {
  if (!plain_.empty()) {
    tls_->write(plain_, queue_);
    clear_and_shrink(plain_);
  }
  send_queue();
}

void Connection::send_queue() {
  if (blocked_since_ || queue_.empty()) return;
  const ssize_t size =
      ::send(socket_.native_handle(), &queue_[sent_], queued_bytes(), MSG_NOSIGNAL);
  if (size < 0 && errno != EAGAIN && errno != EINTR) {
    // The client has gone. Reading goes on, since it may have sent its reason first.
    send_error_ = boost::asio::error::broken_pipe;
    sent_ = queue_.size();
    close_soon();
  }
  if (size > 0) sent_ += size;
  if (queued_bytes() > 0) return wait_until_writable();
  sent_ = 0;
  clear_and_shrink(queue_);
  if (on_sent_) report_sent(std::exchange(on_sent_, nullptr));
}

void Connection::wait_until_writable() {
  if (sent_ > queue_.size() / 2) queue_.erase(0, std::exchange(sent_, 0));
  blocked_since_ = Time::clock::now();
  socket_.async_wait(Socket::wait_write, [self = shared_from_this()](const error_code&) {
    self->blocked_since_.reset();
    if (self->is_open()) self->send_queue();
  });
}

void Connection::when_sent(Completion done) {
  if (!is_open()) return;
  if (queued_bytes() == 0) return report_sent(std::move(done));
  on_sent_ = std::move(done);
}

void Connection::report_sent(Completion done) {
  complete([done = std::move(done), error = send_error_](error_code, std::size_t) mutable {
    done(error, 0);
  });
}

void Connection::complete(Completion done, std::size_t size) {
  boost::asio::post(thread_.context(),
                    [done = std::move(done), size]() mutable { done(error_code(), size); });
}

void Connection::shut_down() {
  if (!is_open() || std::exchange(shutting_down_, true)) return;
  if (tls_) tls_->shut_down(queue_);
  send_queue();
  close_soon();
  when_sent([self = shared_from_this()](error_code, std::size_t) {
    ::shutdown(self->socket_.native_handle(), SHUT_WR);
    self->discard_input();
  });
}

void Connection::discard_input() {
  scratch_.resize(scratch_bytes);
  receive(scratch_, [this](error_code error, std::size_t) { error ? close() : discard_input(); });
}

void Connection::close_soon() {
  // A client that is behind needs longer to reach the reason.
  const std::chrono::seconds time(queued_bytes() > 0 ? 10 : 2);
  close_at_ = std::min(close_at_, Time::clock::now() + time);
}

void Connection::close() {
  if (!is_open()) return;
  if (queued_bytes() > 0) {
    // Otherwise the kernel would go on holding bytes for a client that does not read.
    const linger reset{.l_onoff = 1, .l_linger = 0};
    setsockopt(socket_.native_handle(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  }
  error_code ignored;
  std::ignore = socket_.close(ignored);
  complete([self = shared_from_this()](error_code, std::size_t) {
    self->on_sent_ = nullptr;
    self->thread_.remove(self);
    std::exchange(self->protocol_, nullptr)->on_closed();
  });
}

void Connection::check(Time now) {
  if (now >= close_at_) close();
  if (!is_open()) return;
  const std::chrono::seconds stall(port_.limits.player_stall_seconds);
  if (blocked_since_ && now - *blocked_since_ > stall) {
    protocol_->close(CloseCode::too_slow, "the client has stopped reading");
  }
  protocol_->check_deadlines(now);
}

void Connection::stop(Time deadline) {
  close_at_ = std::min(close_at_, deadline);
  protocol_->close(CloseCode::stopping, "the server is stopping");
}

}  // namespace orrery::server
