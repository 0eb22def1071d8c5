#pragma once

#include <string>
#include <vector>

#include "node/tracer.hpp"

namespace orrery::server {

/// Encodes the ticks as JSON in the Trace Event format. Each tick is a process that starts at 0, so
/// that a viewer stacks them, and each worker is a thread. To stay under `max_bytes`, the first two
/// ticks lose their shortest spans, and later ones are left out.
std::string trace_events(std::vector<TracedTick> ticks, std::size_t max_bytes);

}  // namespace orrery::server
