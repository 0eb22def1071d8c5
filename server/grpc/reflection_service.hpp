#pragma once

#include <vector>

#include "grpc/route.hpp"

namespace orrery::server {

/// The standard reflection service, in both its versions, describing `routes` and itself. gRPC's
/// own cannot be put behind a token, and holds a thread for each stream.
std::vector<Route> reflection_routes(const std::vector<Route>& routes);

}  // namespace orrery::server
