// The numbers that docs/protocol.md gives for a client's inputs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace orrery::server {

/// How many inputs a client may send beyond those whose verdicts it has acknowledged.
inline constexpr std::uint64_t input_window = 256;
/// How many it may send at once, before its rate applies.
inline constexpr double burst_inputs = 512;
/// A larger input counts as several.
inline constexpr std::size_t bytes_per_counted_input = 256;

}  // namespace orrery::server
