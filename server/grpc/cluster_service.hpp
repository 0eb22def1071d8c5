#pragma once

#include <functional>
#include <vector>

#include "cluster/cluster_control.hpp"
#include "grpc/route.hpp"

namespace orrery::server {

/// ClusterService and ReplicationService. They never involve the tick thread, so they answer while
/// the daemon starts. `cluster` returns null if the daemon runs alone, and any thread may call it.
std::vector<Route> cluster_routes(std::function<ClusterControl*()> cluster);

}  // namespace orrery::server
