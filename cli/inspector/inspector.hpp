#pragma once

#include <cstdint>

#include "client/endpoint.hpp"

namespace orrery::cli {

/// Serves the inspector's page on 127.0.0.1, prints its URL on standard output, and blocks until
/// SIGINT or SIGTERM. With port 0 the system chooses one. The daemon need not be up.
///
/// Throws `std::invalid_argument` if the endpoint's files cannot be used, and `std::runtime_error`
/// if the port cannot be bound. If a request is still stuck after the signal, this function exits
/// the process with status 0.
void serve_inspector(const client::Endpoint& endpoint, std::uint16_t port);

}  // namespace orrery::cli
