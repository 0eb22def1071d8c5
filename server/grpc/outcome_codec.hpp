// Encodes the responses to writes.
#pragma once

#include <orrery/v1/world.pb.h>

#include "state/write.hpp"

namespace orrery::server {

std::size_t min_response_bytes(const Write& write);

/// These encode everything except the stamp.
void encode_outcome(const Outcome& outcome, v1::SpawnResponse& out);
void encode_outcome(const Outcome& outcome, v1::DespawnResponse& out);
void encode_outcome(const Outcome& outcome, v1::EmitResponse& out);

/// Returns an EmitResponse with no stamp, which is how a retry's verdicts are kept.
std::string encode_verdicts(const Outcome& outcome);

}  // namespace orrery::server
