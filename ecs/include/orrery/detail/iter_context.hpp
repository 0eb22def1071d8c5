#pragma once

#include <cstddef>
#include <cstdint>

#include "orrery/detail/chunk_header.hpp"

namespace orrery::detail {

class CommandBuffer;
class Scratch;

/// A run of rows in one chunk, or no rows for a system that runs once.
struct IterContext {
  const ChunkHeader* chunk = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  /// Its place among the system's jobs, which is the order in which their results are combined.
  std::uint32_t job_index = 0;
  /// Keyed by the plugin's seed, the system and the tick.
  std::uint64_t seed = 0;
  CommandBuffer* commands = nullptr;
  /// The worker's own.
  Scratch* scratch = nullptr;
  /// A system sets a byte for each row of the chunk that it despawns. A predicate writes a byte
  /// for each row of the run.
  std::uint8_t* mask = nullptr;
};

/// Room for `count` columns of stamps that nobody reads.
[[nodiscard]] std::uint32_t* dummy_change_ticks(const IterContext& iter, std::size_t count);
/// Lends a value whose strings keep their capacity from one use to the next.
[[nodiscard]] void* borrow_record(Scratch& scratch, const Type& type);
void return_record(Scratch& scratch, void* record) noexcept;

}  // namespace orrery::detail
