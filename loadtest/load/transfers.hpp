#pragma once

#include <memory>

#include "load/options.hpp"
#include "load/own_daemon.hpp"
#include "load/workload.hpp"

namespace orrery::load {

/// Sends transfers to the plugin `bank`, and checks each verdict. It finishes by killing the daemon
/// under that load, and checks every account once the daemon has started again.
std::unique_ptr<Workload> make_transfers(OwnDaemon& daemon, const Target& target,
                                         const TransferOptions& options);

}  // namespace orrery::load
