// The checksums by which a replay detects divergence from the original run. Journals store them, so
// they must be computed the same way in every release.
#pragma once

#include <cstdint>
#include <orrery/app.hpp>

#include "state/write.hpp"

namespace orrery::server {

std::uint64_t checksum_of(const App& app, std::uint32_t slices);
/// Folds a write's outcome, except its stamp, into `seed`.
std::uint64_t checksum_of(const Outcome& outcome, std::uint64_t seed);

}  // namespace orrery::server
