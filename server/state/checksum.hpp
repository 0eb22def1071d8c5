// The digests by which a replay knows that it has come out as the first run did. Journals hold
// them, so they must be the same in every release.
#pragma once

#include <cstdint>
#include <orrery/app.hpp>

#include "state/write.hpp"

namespace orrery::server {

std::uint64_t checksum_of(const App& app, std::uint32_t slices);
/// Of what a client was told, less the stamp.
std::uint64_t checksum_of(const Outcome& outcome, std::uint64_t so_far);

}  // namespace orrery::server
