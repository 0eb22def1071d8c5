#pragma once

#include <memory>

#include "load/options.hpp"
#include "load/target.hpp"
#include "load/workload.hpp"

namespace orrery::load {

/// Keeps a view around each of many players of the million world, and steers them. To finish, it
/// pauses the world for a moment and compares every copy with a Query, so nothing else may write by
/// then.
std::unique_ptr<Workload> make_gateways(const Target& target, const GatewayOptions& options);

}  // namespace orrery::load
