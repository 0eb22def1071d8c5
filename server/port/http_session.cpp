#include "port/http_session.hpp"

#include <fmt/core.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/websocket/rfc6455.hpp>

#include "port/web_socket.hpp"

namespace orrery::server {
namespace {

namespace http = boost::beast::http;

/// A browser sends the site's cookies too.
constexpr std::uint32_t max_header_bytes = 32 << 10;
/// A field takes about 100 bytes of memory, however short it is.
constexpr std::ptrdiff_t max_header_fields = 200;
/// So that the limit on an address's new connections also bounds its requests.
constexpr int max_requests_per_connection = 100;

bool offers_subprotocol(const HttpRequest& request) {
  const auto [first, last] = request.equal_range(http::field::sec_websocket_protocol);
  return std::any_of(first, last, [](const auto& header) {
    const http::token_list offered(header.value());
    return std::find(offered.begin(), offered.end(), player_subprotocol) != offered.end();
  });
}

class HttpSession final : public Connection::Protocol,
                          public std::enable_shared_from_this<HttpSession> {
 public:
  HttpSession(std::shared_ptr<Connection> connection, const ClientAddress& peer)
      : port_(connection->port()),
        inbox_(connection->thread().inbox()),
        connection_(std::move(connection)),
        peer_(peer) {}

  void await_request() {
    start_deadline();
    header_bytes_ = 0;
    parser_.emplace();
    parser_->header_limit(max_header_bytes);
    parse();
  }

  void check_deadlines(Time now) override {
    if (now < deadline_) return;
    // A browser leaves its connections idle once it has the page.
    if (requests_served_ == 0) ++port_.closes.of(CloseCode::timed_out);
    connection_->close();
  }

  void close(CloseCode code, std::string_view) override {
    if (connection_->is_open()) ++port_.closes.of(code);
    connection_->close();
  }

  void on_closed() override {}

 private:
  [[nodiscard]] const HttpRequest& request() const { return parser_->get(); }
  [[nodiscard]] std::string_view header(http::field name) const { return request()[name]; }

  void start_deadline() {
    deadline_ = Time::clock::now() + std::chrono::seconds(port_.limits.player_handshake_seconds);
  }

  void read() {
    connection_->read(
        chunk_, [self = shared_from_this()](boost::system::error_code error, std::size_t size) {
          if (error || !self->connection_->is_open()) return self->connection_->close();
          self->unparsed_.append(self->chunk_.data(), size);
          self->parse();
        });
  }

  void parse() {
    if (unparsed_.empty()) return read();
    // The time for which a connection lay idle in a proxy's pool is not this client's.
    if (requests_served_ > 0 && !parser_->got_some()) start_deadline();
    boost::system::error_code error;
    const std::size_t parsed =
        parser_->put(boost::asio::const_buffer(unparsed_.data(), unparsed_.size()), error);
    unparsed_.erase(0, parsed);
    // Beast's own limit leaves out what earlier calls have parsed.
    header_bytes_ += parsed;
    const bool is_partial = error == http::error::need_more;
    if (error == http::error::header_limit ||
        header_bytes_ + (is_partial ? unparsed_.size() : 0) > max_header_bytes ||
        std::distance(request().begin(), request().end()) > max_header_fields) {
      return refuse(http::status::request_header_fields_too_large, "the headers are too large");
    }
    if (is_partial) return read();
    if (error) return refuse(http::status::bad_request, "this is not an HTTP request");
    if (!parser_->is_done()) return refuse(http::status::bad_request, "a request has no body");
    respond();
  }

  /// Returns nothing if the proxy's header is malformed.
  [[nodiscard]] std::optional<ClientAddress> client_address() const {
    const auto [first, last] = request().equal_range("X-Forwarded-For");
    if (!port_.behind_proxy || first == last) return peer_;
    return ClientAddress::forwarded_for(std::prev(last)->value());
  }

  void respond() {
    const std::optional<ClientAddress> address = client_address();
    if (!address) {
      return refuse(http::status::bad_request, "X-Forwarded-For does not end in an IP address");
    }
    // A proxy may send several clients' requests on one connection, or each on a new one. So an
    // address has the connection for one request, and may make as many as it could with no proxy.
    const bool is_upgrade = boost::beast::websocket::is_upgrade(request());
    const double cost = is_upgrade ? 1 : 1.0 / max_requests_per_connection;
    if (port_.behind_proxy && !connection_->slot().assign(*address, cost)) {
      return refuse(http::status::too_many_requests, "this address makes too many requests",
                    port_.closes.connection_limit);
    }
    is_upgrade ? upgrade(*address) : serve_page();
  }

  void upgrade(const ClientAddress& address) {
    if (request().count(http::field::origin) > 0 &&
        !port_.origins.admit(header(http::field::origin), header(http::field::host))) {
      return refuse(http::status::forbidden, "this origin is not in --players-origins",
                    port_.closes.origin);
    }
    if (!offers_subprotocol(request())) {
      return refuse(http::status::bad_request,
                    fmt::format("ask for the subprotocol {}", player_subprotocol));
    }
    if (!unparsed_.empty()) {
      return refuse(http::status::bad_request, "wait for the response before sending a message");
    }
    serve_web_socket(connection_, request(), address, deadline_);
  }

  void serve_page() {
    if (!port_.page) {
      return refuse(http::status::upgrade_required, "this port serves players over WebSocket");
    }
    if (request().method() != http::verb::get && request().method() != http::verb::head) {
      return refuse(http::status::method_not_allowed, "only GET and HEAD are served");
    }
    if (!port_.origins.serves_host(header(http::field::host))) {
      return refuse(http::status::forbidden, "ask for this page at localhost", port_.closes.origin);
    }
    deadline_ = Time::max();
    ++requests_served_;
    keep_alive_ = request().keep_alive() && requests_served_ < max_requests_per_connection;
    port_.page->open(std::string(request().target()), on_own_thread(&HttpSession::send_head));
  }

  /// A callback for the page's thread. It holds the session weakly, so that the session is never
  /// destroyed there.
  PageFolder::Callback on_own_thread(void (HttpSession::*next)()) {
    return [inbox = inbox_, weak = weak_from_this(), next](std::shared_ptr<PageFile> file) {
      inbox->post([weak, next, file = std::move(file)] {
        const auto self = weak.lock();
        if (!self || !self->connection_->is_open()) return;
        self->file_ = file;
        (*self.*next)();
      });
    };
  }

  void send_head() {
    if (!file_) {
      write_text(http::status::not_found, "there is no such file", "");
      return finish_response();
    }
    const bool unchanged =
        header(http::field::if_none_match).find(file_->etag) != std::string_view::npos;
    write_head(unchanged ? http::status::not_modified : http::status::ok, file_->media_type,
               file_->size, fmt::format("Cache-Control: no-cache\r\nETag: {}\r\n", file_->etag));
    unchanged || request().method() == http::verb::head ? finish_response() : send_chunk();
  }

  void send_chunk() {
    // The file has shrunk or failed, and the length has been promised.
    if (!file_) return connection_->close();
    connection_->write(file_->chunk);
    if (file_->offset == file_->size) return finish_response();
    connection_->flush();
    connection_->when_sent(
        [self = shared_from_this()](boost::system::error_code error, std::size_t) {
          if (error) return self->connection_->close();
          self->port_.page->read_next(std::move(self->file_),
                                      self->on_own_thread(&HttpSession::send_chunk));
        });
  }

  void finish_response() {
    file_.reset();
    connection_->flush();
    connection_->when_sent(
        [self = shared_from_this()](boost::system::error_code error, std::size_t) {
          if (error) return self->connection_->close();
          if (self->port_.behind_proxy) self->connection_->slot().unassign();
          self->keep_alive_ ? self->await_request() : self->connection_->shut_down();
        });
  }

  void refuse(http::status status, std::string_view why) {
    refuse(status, why, port_.closes.bad_request);
  }

  void refuse(http::status status, std::string_view why, Count& closes) {
    ++closes;
    deadline_ = Time::max();
    keep_alive_ = false;
    write_text(status, why,
               status == http::status::upgrade_required
                   ? "Connection: Upgrade\r\nUpgrade: websocket\r\n"
                   : "Allow: GET, HEAD\r\n");
    connection_->flush();
    connection_->shut_down();
  }

  void write_text(http::status status, std::string_view line, std::string_view headers) {
    write_head(status, "text/plain; charset=utf-8", line.size() + 1, headers);
    if (request().method() != http::verb::head) connection_->write(fmt::format("{}\n", line));
  }

  void write_head(http::status status, std::string_view media_type, std::uint64_t size,
                  std::string_view headers) {
    connection_->write(
        fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n"
                    "X-Content-Type-Options: nosniff\r\nConnection: {}\r\n{}\r\n",
                    int(status), std::string_view(http::obsolete_reason(status)), media_type, size,
                    keep_alive_ ? "keep-alive" : "close", headers));
  }

  PortContext& port_;
  const std::shared_ptr<PortThread::Inbox> inbox_;
  const std::shared_ptr<Connection> connection_;
  const ClientAddress peer_;
  Time deadline_;
  int requests_served_ = 0;
  bool keep_alive_ = false;

  std::array<char, 2048> chunk_{};
  std::string unparsed_;
  /// How much of this request the parser has taken.
  std::size_t header_bytes_ = 0;
  std::optional<http::request_parser<http::empty_body>> parser_;
  std::shared_ptr<PageFile> file_;
};

}  // namespace

void serve_http(const std::shared_ptr<Connection>& connection, const ClientAddress& peer) {
  const auto session = std::make_shared<HttpSession>(connection, peer);
  connection->set_protocol(session);
  connection->thread().add(connection);
  session->await_request();
}

}  // namespace orrery::server
