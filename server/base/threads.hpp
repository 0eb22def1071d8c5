#pragma once

#include <functional>

namespace orrery::server {

/// Posts tasks to the node's three threads, each of which runs its tasks in order. No task waits
/// for another thread, so a test can run all three on one, in any interleaving.
struct Threads {
  using Post = std::function<void(std::function<void()>)>;

  Post tick;
  Post journal;
  /// For slow work: snapshots, reading plugins, and reading and parsing assets.
  Post background;
};

}  // namespace orrery::server
