#pragma once

#include "port/connection.hpp"

namespace orrery::server {

/// Answers a new connection's requests for files of the page, until one asks for a WebSocket.
void serve_http(const std::shared_ptr<Connection>& connection, const ClientAddress& peer);

}  // namespace orrery::server
