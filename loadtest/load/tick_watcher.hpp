#pragma once

#include <memory>

#include "load/target.hpp"
#include "load/workload.hpp"

namespace orrery::load {

/// Measures the daemon itself: its rate, tick times, imbalance and memory.
std::unique_ptr<Workload> make_tick_watcher(const Target& target);

}  // namespace orrery::load
