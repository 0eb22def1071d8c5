#include "base/page_server.hpp"

#include <microhttpd.h>
#include <netinet/in.h>

#include <memory>
#include <stdexcept>

#include "base/log.hpp"

namespace orrery::server {
namespace {

/// A client that says nothing soon gives up its descriptor. One that has asked may read slowly.
constexpr unsigned request_timeout_seconds = 2;
constexpr unsigned response_timeout_seconds = 30;

MHD_Result send_text(MHD_Connection* connection, unsigned status, const std::string& media_type,
                     std::string body) {
  const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> response(
      MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (!response) return MHD_NO;
  MHD_add_response_header(response.get(), MHD_HTTP_HEADER_CONTENT_TYPE, media_type.c_str());
  MHD_add_response_header(response.get(), MHD_HTTP_HEADER_CONNECTION, "close");
  MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, response_timeout_seconds);
  return MHD_queue_response(connection, status, response.get());
}

MHD_Result answer_request(void* served, MHD_Connection* connection, const char* path,
                          const char* method, const char* /*version*/, const char* /*body*/,
                          std::size_t* /*body_bytes*/, void** /*state*/) try {
  const auto& page = *static_cast<const PageServer::Page*>(served);
  if (method != std::string_view("GET") && method != std::string_view("HEAD")) {
    return send_text(connection, MHD_HTTP_NOT_IMPLEMENTED, "text/plain", "use GET\n");
  }
  if (path != page.path) {
    return send_text(connection, MHD_HTTP_NOT_FOUND, "text/plain",
                     "the only page is " + page.path + "\n");
  }
  return send_text(connection, MHD_HTTP_OK, page.media_type, page.render());
} catch (const std::exception& error) {
  log::write(log::Level::warn, "a request for a page failed", {{"error", error.what()}});
  return MHD_NO;
}

}  // namespace

PageServer::PageServer(Page page)
    : page_(std::move(page)),
      daemon_(MHD_start_daemon(
          MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET | MHD_USE_ITC, 0, nullptr,
          nullptr, answer_request, &page_, MHD_OPTION_CONNECTION_TIMEOUT, request_timeout_seconds,
          MHD_OPTION_END)) {
  if (daemon_ == nullptr) throw std::runtime_error("cannot start the HTTP server");
}

PageServer::~PageServer() { MHD_stop_daemon(daemon_); }

void PageServer::serve(int socket) {
  // The library asks for the peer's address, which nothing here uses.
  const sockaddr_in peer{.sin_family = AF_INET};
  MHD_add_connection(daemon_, socket, reinterpret_cast<const sockaddr*>(&peer), sizeof(peer));
}

}  // namespace orrery::server
