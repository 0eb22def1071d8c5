#pragma once

#include <atomic>

#include "load/options.hpp"
#include "load/report.hpp"

namespace orrery::load {

/// Loads a daemon for the stated time, or until `interrupted`, with progress on standard error.
/// Throws if the run cannot be carried out.
Report run(const Options& options, const std::atomic<bool>& interrupted);

}  // namespace orrery::load
