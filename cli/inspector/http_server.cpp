#include "cli/inspector/http_server.hpp"

#include <absl/strings/str_cat.h>
#include <httplib.h>

#include <system_error>

#include "cli/inspector/api.hpp"
#include "cli/inspector/page_files.hpp"
#include "cli/inspector/request_filter.hpp"

namespace orrery::cli::inspector {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr const char* plain_text = "text/plain; charset=utf-8";

httplib::Headers security_headers() {
  return {
      // Trusted Types make it an error for the page to turn any string into markup.
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
       "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
       "require-trusted-types-for 'script'; trusted-types 'none'"},
      {"Cross-Origin-Opener-Policy", "same-origin"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "same-origin"},
      {"Cache-Control", "no-store"},
  };
}

const char* media_type(std::string_view path) {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "text/javascript; charset=utf-8";
}

void fail(httplib::Response& response, int http_status, const std::string& reason) {
  response.status = http_status;
  response.set_content(reason, plain_text);
}

void send_file(const httplib::Request& request, httplib::Response& response) {
  const std::string path = request.path == "/" ? "/index.html" : request.path;
  const std::optional<std::string_view> file = page_file(path);
  if (!file) return fail(response, 404, "there is no such file");
  response.set_content(file->data(), file->size(), media_type(path));
}

void send_api_response(Api& api, const httplib::Request& request, httplib::Response& response) {
  try {
    std::optional<Api::Response> result = api.handle(request.matches[1], request.body);
    if (!result) return fail(response, 404, "the inspector does not forward that call");
    response.body = std::move(result->body);
    response.set_header("Content-Type", result->media_type);
  } catch (const client::CallError& error) {
    fail(response, 502, error.what());
  } catch (const std::invalid_argument& error) {
    fail(response, 400, error.what());
  }
}

/// httplib has no option to turn off ranges or compression, so the request is edited instead.
/// Nothing here needs ranges, and compressing takes far longer than sending over loopback. The cast
/// is safe, because httplib's Request object is not const.
void disable_ranges_and_compression(const httplib::Request& request) {
  auto& mutable_request = const_cast<httplib::Request&>(request);
  mutable_request.ranges.clear();
  mutable_request.headers.erase("Accept-Encoding");
}

}  // namespace

HttpServer::HttpServer(Api& api, std::uint16_t port, std::string key)
    : server_(std::make_unique<httplib::Server>()), port_(port), key_(std::move(key)) {
  // Keep-alive is off. Otherwise a rejected request's unread body would be parsed as the next
  // request, with any Host and Origin that its sender chose.
  server_->set_keep_alive_max_count(1);
  server_->set_keep_alive_timeout(1);
  server_->set_tcp_nodelay(true);
  server_->set_default_headers(security_headers());
  server_->new_task_queue = [] { return new httplib::ThreadPool(16); };
  route(api);
  bind();
}

HttpServer::~HttpServer() = default;

void HttpServer::route(Api& api) {
  using Outcome = httplib::Server::HandlerResponse;
  server_->set_pre_routing_handler([this](const auto& request, auto& response) {
    disable_ranges_and_compression(request);
    if (const std::optional<Rejection> rejection = check_request(request, port_, key_)) {
      fail(response, rejection->http_status, rejection->reason);
    } else if (request.method != "POST") {
      send_file(request, response);
    } else {
      return Outcome::Unhandled;
    }
    return Outcome::Handled;
  });
  server_->Post("/api/([A-Za-z]{1,32})",
                [&api](const httplib::Request& request, httplib::Response& response) {
                  send_api_response(api, request, response);
                });
}

void HttpServer::bind() {
  socket_t listener = INVALID_SOCKET;
  // httplib's default is SO_REUSEPORT, with which two inspectors would share one port.
  server_->set_socket_options([&listener](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    listener = socket;
  });
  const int bound = port_ == 0                               ? server_->bind_to_any_port(loopback)
                    : server_->bind_to_port(loopback, port_) ? port_
                                                             : -1;
  if (bound < 0) {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(),
                            absl::StrCat("cannot listen on ", loopback, ":", port_, " (--port)"));
  }
  port_ = static_cast<std::uint16_t>(bound);
  // httplib's backlog of 5 overflows while the page loads, and each dropped connection costs a
  // second.
  listen(listener, SOMAXCONN);
}

std::string HttpServer::url() const {
  // Browsers never send a fragment, so the key stays out of referrers and proxies' logs.
  return absl::StrCat("http://", loopback, ":", port_, "/", key_.empty() ? "" : "#key=", key_);
}

bool HttpServer::serve() { return server_->listen_after_bind(); }

void HttpServer::stop() {
  if (stopped_ || !server_->is_running()) return;
  stopped_ = true;
  server_->stop();
}

}  // namespace orrery::cli::inspector
