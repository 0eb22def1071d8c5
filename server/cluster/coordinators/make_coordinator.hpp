#pragma once

#include <memory>

#include "base/settings.hpp"
#include "cluster/coordinator.hpp"

namespace orrery::server {

/// Returns the coordinator that `settings.url` names. It makes no connection, and throws
/// `std::runtime_error` if a file is unusable.
std::unique_ptr<Coordinator> make_coordinator(const ClusterSettings& settings);

}  // namespace orrery::server
