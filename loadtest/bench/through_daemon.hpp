#pragma once

#include <memory>

#include "bench/contender.hpp"

namespace orrery::bench {

/// Steps a paused orreryd over gRPC, and takes the times that WatchTicks reports.
std::unique_ptr<Contender> make_daemon_contender(Workload workload);

}  // namespace orrery::bench
