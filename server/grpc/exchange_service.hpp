#pragma once

#include "grpc/link_server.hpp"

namespace orrery::server {

/// ExchangeService, by which other worlds send their messages. `admit` is as in Route.
Route exchange_route(std::function<Status()> admit, AcceptLink accept);

}  // namespace orrery::server
