#pragma once

#include <cstdint>
#include <optional>

namespace orrery::server {

/// What a member hands on to the next, when its node must go back in history. A world cannot be
/// unwound in memory, so the daemon closes the node, and opens a new one on the same directory.
struct Rejoin {
  /// The revision to cut the directory back to, if any. 0 has the world fetched afresh.
  std::optional<std::uint64_t> rewind_to;
  std::uint64_t divergences = 0;
  /// Whether the node has just diverged.
  bool diverged = false;
  /// A digest of the builds and asset files that the world had when this process was first in sync.
  /// A takeover migrates the world only if it still has them. It is 0 once this process has led.
  std::optional<std::uint64_t> deployment_at_start;
};

}  // namespace orrery::server
