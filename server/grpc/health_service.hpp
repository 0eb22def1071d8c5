#pragma once

#include <functional>
#include <vector>

#include "base/address.hpp"
#include "grpc/route.hpp"
#include "views/stream_set.hpp"

namespace orrery::server {

/// The checks behind the health service. Any thread may call them.
struct HealthChecks {
  std::function<bool()> ready;
  std::function<bool()> alive;
  /// Whether the daemon takes writes. Without it, one that is ready does.
  std::function<bool()> leads{};
};

/// The standard gRPC health service. It never involves the tick thread, so it can report on it.
std::vector<Route> health_routes(const HealthChecks& checks, StreamSet& streams);

/// Throws `std::runtime_error`, saying why, unless the daemon at `target` is ready.
void probe(const Address& target);

}  // namespace orrery::server
