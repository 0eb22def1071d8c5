#pragma once

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/message.hpp>

#include "port/connection.hpp"

namespace orrery::server {

using HttpRequest = boost::beast::http::request<boost::beast::http::empty_body>;

inline constexpr const char* player_subprotocol = "orrery.v1";

/// Answers a request for a WebSocket, and gives the socket to the port's `accept`. The player must
/// be authenticated by the deadline.
void serve_web_socket(const std::shared_ptr<Connection>& connection, const HttpRequest& request,
                      const ClientAddress& address, Time deadline);

}  // namespace orrery::server
