#include "base/page_server.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/read_until.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>
#include <thread>

#include "base/log.hpp"

namespace orrery::server {
namespace {

std::string http_response(const PageServer::Page& page, std::string_view request) {
  const std::string_view method = request.substr(0, request.find(' '));
  const std::string_view target = request.substr(std::min(method.size() + 1, request.size()));
  const auto respond = [&](std::string_view status, std::string_view type, std::string_view body) {
    return fmt::format(
        "HTTP/1.1 {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}",
        status, type, body.size(), method == "HEAD" ? "" : body);
  };
  if (method != "GET" && method != "HEAD") {
    return respond("501 Not Implemented", "text/plain", "use GET\n");
  }
  if (target.substr(0, target.find_first_of(" ?")) != page.path) {
    return respond("404 Not Found", "text/plain", fmt::format("the only page is {}\n", page.path));
  }
  return respond("200 OK", page.media_type, page.render());
}

/// One request and its response. The connection closes when no operation holds the exchange.
class HttpExchange : public std::enable_shared_from_this<HttpExchange> {
 public:
  HttpExchange(asio::io_context& context, int socket) : socket_(context, socket), timer_(context) {}

  void read(const PageServer::Page& page) {
    constexpr std::size_t max_request_bytes = 16 << 10;
    close_after(std::chrono::seconds(2));
    asio::async_read_until(
        socket_, asio::dynamic_buffer(text_, max_request_bytes), "\r\n\r\n",
        [self = shared_from_this(), &page](const asio::error_code& error, std::size_t) {
          if (!error) self->write(http_response(page, self->text_));
        });
  }

 private:
  void write(std::string response) {
    text_ = std::move(response);
    close_after(std::chrono::seconds(30));
    asio::async_write(socket_, asio::buffer(text_),
                      [self = shared_from_this()](const asio::error_code&, std::size_t) {});
  }

  void close_after(std::chrono::seconds timeout) {
    timer_.expires_after(timeout);
    timer_.async_wait([weak = weak_from_this()](const asio::error_code& cancelled) {
      const std::shared_ptr<HttpExchange> self = weak.lock();
      if (self && !cancelled) self->socket_.close();
    });
  }

  asio::posix::stream_descriptor socket_;
  asio::steady_timer timer_;
  std::string text_;
};

}  // namespace

struct PageServer::State {
  explicit State(Page served) : page(std::move(served)) {}

  void run() {
    while (!context.stopped()) {
      try {
        context.run();
      } catch (const std::exception& error) {
        log::write(log::Level::warn, "a request for a page failed", {{"error", error.what()}});
      }
    }
  }

  const Page page;
  asio::io_context context;
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  std::thread thread;
};

PageServer::PageServer(Page page) : state_(std::make_unique<State>(std::move(page))) {
  state_->thread = std::thread([this] { state_->run(); });
  pthread_setname_np(state_->thread.native_handle(), "orrery-http");
}

PageServer::~PageServer() {
  state_->context.stop();
  state_->thread.join();
}

void PageServer::serve(int socket) {
  asio::post(state_->context, [&state = *state_, socket] {
    std::make_shared<HttpExchange>(state.context, socket)->read(state.page);
  });
}

}  // namespace orrery::server
