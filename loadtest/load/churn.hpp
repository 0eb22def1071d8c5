#pragma once

#include <memory>

#include "load/options.hpp"
#include "load/target.hpp"
#include "load/workload.hpp"

namespace orrery::load {

/// Spawns and despawns batches at a fixed rate, each entity living for about a second, and audits
/// Observe streams against the acknowledgements. It finishes with none of its entities alive.
std::unique_ptr<Workload> make_churn(const Target& target, const ChurnOptions& options);

}  // namespace orrery::load
