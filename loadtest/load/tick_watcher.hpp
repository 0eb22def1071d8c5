#pragma once

#include <memory>

#include "load/target.hpp"
#include "load/workload.hpp"

namespace orrery::load {

/// Measures the daemon itself: its rate, tick times, imbalance and memory. The names of its figures
/// start with `prefix`.
std::unique_ptr<Workload> make_tick_watcher(const Target& target, std::string prefix = "");

}  // namespace orrery::load
