#pragma once

#include <memory>

#include "load/options.hpp"
#include "load/target.hpp"
#include "load/workload.hpp"

namespace orrery::load {

/// Keeps a view around each of many players of the million world, and steers those players. At the
/// end it briefly pauses the world and compares every copy with a Query, so no other client may be
/// writing by then.
std::unique_ptr<Workload> make_gateways(const Target& target, const GatewayOptions& options);

}  // namespace orrery::load
