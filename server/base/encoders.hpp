#pragma once

#include <algorithm>
#include <cstddef>

#include "base/executor.hpp"

namespace orrery::server {

/// The threads that turn copies of the world into messages. They give way to ticks.
/// Large copies have threads of their own, so that no small message waits behind one.
/// Reads have theirs too, so that no reply waits behind a stream.
struct Encoders {
  /// A copy is large from this size on.
  static constexpr std::size_t min_bulk_bytes = 256 << 10;

  /// Even one CPU gets two threads of a kind, so that the system shares it between long tasks.
  explicit Encoders(std::size_t cpus)
      : light("orrery-encode", {.threads = std::max<std::size_t>(cpus, 2), .nice = 5}),
        bulk("orrery-bulk", {.threads = std::max<std::size_t>(cpus, 2), .nice = 10}),
        large_reads("orrery-read", {.threads = std::max<std::size_t>(cpus, 2), .nice = 5}) {}

  Executor light;
  Executor bulk;
  Executor small_queries{"orrery-query"};
  Executor large_reads;
};

}  // namespace orrery::server
