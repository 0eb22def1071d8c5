#pragma once

#include <boost/beast/core/buffer_traits.hpp>
#include <boost/beast/core/role.hpp>

#include "port/connection.hpp"

namespace orrery::server {

/// A Connection as a stream for Beast, which is thus compiled once for both TLS and plain text.
/// Every write is taken whole and at once. So frames cannot interleave, and Beast's synchronous
/// writes, which cost far less than its asynchronous ones, never block.
class BeastStream {
 public:
  using executor_type = boost::asio::io_context::executor_type;

  explicit BeastStream(std::shared_ptr<Connection> connection)
      : connection_(std::move(connection)) {}

  executor_type get_executor() { return connection_->thread().context().get_executor(); }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    boost::asio::mutable_buffer first;
    const auto end = boost::asio::buffer_sequence_end(buffers);
    for (auto at = boost::asio::buffer_sequence_begin(buffers); at != end && first.size() == 0;
         ++at) {
      first = *at;
    }
    connection_->read({static_cast<char*>(first.data()), first.size()},
                      std::forward<Handler>(handler));
  }

  template <class Buffers>
  std::size_t write_some(const Buffers& buffers) {
    std::size_t size = 0;
    const auto end = boost::asio::buffer_sequence_end(buffers);
    for (auto at = boost::asio::buffer_sequence_begin(buffers); at != end; ++at) {
      const boost::asio::const_buffer buffer = *at;
      connection_->write({static_cast<const char*>(buffer.data()), buffer.size()});
      size += buffer.size();
    }
    connection_->flush();
    return size;
  }

  template <class Buffers>
  std::size_t write_some(const Buffers& buffers, boost::system::error_code& error) {
    error = {};
    return write_some(buffers);
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    const std::size_t size = write_some(buffers);
    connection_->complete(std::forward<Handler>(handler), size);
  }

  // Beast requires these of a stream that is written synchronously, but never calls them.
  template <class Buffers>
  std::size_t read_some(const Buffers&);
  template <class Buffers>
  std::size_t read_some(const Buffers&, boost::system::error_code&);

  // The connection is shut down when Beast's operation completes, and not by Beast.
  template <class Handler>
  friend void async_teardown(boost::beast::role_type, BeastStream& stream, Handler&& handler) {
    stream.connection_->complete(
        [handler = std::forward<Handler>(handler)](boost::system::error_code error,
                                                   std::size_t) mutable { handler(error); });
  }
  friend void beast_close_socket(BeastStream&) {}

 private:
  std::shared_ptr<Connection> connection_;
};

}  // namespace orrery::server
