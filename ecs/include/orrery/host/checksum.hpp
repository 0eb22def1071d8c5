// The checksum that a host records after each tick, so that a replay can notice divergence.
#pragma once

#include <cstddef>
#include <cstdint>

namespace orrery {
class App;
}

namespace orrery::host {

using HashFunction = std::uint64_t (*)(const void* bytes, std::size_t size, std::uint64_t seed);

/// Returns the number of slices into which the world must be cut, so that digesting one slice takes
/// some tens of microseconds.
[[nodiscard]] std::uint32_t slices_to_sample(const App& app);
/// Digests the resources, the entity and event counts, and the one slice of the entities that the
/// tick number selects. Journals hold the result, so it must be the same in every release.
[[nodiscard]] std::uint64_t digest_sample(const App& app, std::uint32_t slices, HashFunction hash);

}  // namespace orrery::host
