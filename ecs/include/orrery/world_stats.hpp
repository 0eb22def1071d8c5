#pragma once

#include <cstddef>
#include <cstdint>

namespace orrery {

/// The sizes and counters of a world, for monitoring.
struct WorldStats {
  std::size_t entities = 0;
  std::size_t archetypes = 0;
  std::size_t relations = 0;
  std::size_t timers = 0;
  /// Memory in chunks that hold rows.
  std::size_t chunk_memory_bytes = 0;
  /// The sparse components in memory, including those of dead entities that are not reclaimed yet.
  std::size_t sparse_components = 0;
  /// The epochs, each a batch of despawns, whose sparse components are not all reclaimed yet.
  std::size_t reclamation_epochs = 0;

  // The remaining members are counters that never decrease.
  std::uint64_t events_emitted = 0;
  /// The events that were cancelled or failed.
  std::uint64_t events_cancelled = 0;
  /// The events that were dropped from the backlog before a slow reader got to them.
  std::uint64_t events_dropped = 0;
  /// The commands that were skipped because they named a dead entity.
  std::uint64_t commands_skipped = 0;
  std::uint64_t observer_failures = 0;
};

}  // namespace orrery
