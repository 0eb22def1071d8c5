// The checksums that a host records, so that a replay can notice divergence. Journals hold them, so
// they must be the same in every release.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace orrery {
class App;
}

namespace orrery::host {

/// A digest of all that a tick or a write changed. It depends on no worker count, compiler or
/// restore, and game code that only reads has no part in it.
struct Checksum {
  /// A system, a handler or an observer that ran, in one phase.
  struct Writer {
    /// A system's commands apply later than its other writes, so they are a writer of their own.
    enum class Kind : std::uint8_t { system, commands, observer, handler };

    Kind kind;
    std::string name;
    /// The high half identifies the writer. The low half digests its writes, and is 0 for none.
    std::uint32_t tag = 0;
  };

  /// Returns the tags of the writers that wrote, for `first_difference` in a replay.
  [[nodiscard]] std::vector<std::uint32_t> tags() const;
  /// Returns the first writer that did not write what the tags of the original run say, or null.
  /// Tags are short, and serve only to name a culprit once the totals differ.
  [[nodiscard]] const Writer* first_difference(std::span<const std::uint32_t> recorded) const;

  std::uint64_t total = 0;
  /// In an order in which no writer saw the writes of a later one.
  std::vector<Writer> writers;
};

/// Calls `change`, which ticks the app or writes to its world, and digests every write.
[[nodiscard]] Checksum checksum_of_changes(App& app, const std::function<void()>& change);
/// Digests every value in the world, with the events and commands that wait for the next tick.
/// It uses all workers, between two ticks.
[[nodiscard]] std::uint64_t checksum_of_world(const App& app);

using HashFunction = std::uint64_t (*)(const void* bytes, std::size_t size, std::uint64_t seed);

/// Returns the checksum of format 1: the resources, the entity and event counts, and the one slice
/// of the entities that the tick number selects.
[[nodiscard]] std::uint64_t digest_sample(const App& app, std::uint32_t slices, HashFunction hash);

}  // namespace orrery::host
