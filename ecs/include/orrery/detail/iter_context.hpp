#pragma once

#include <cstddef>
#include <cstdint>

#include "orrery/detail/chunk_header.hpp"

namespace orrery::detail {

class CommandBuffer;
class RowFailures;
class Scratch;

enum class LoopMode : std::uint8_t {
  untracked,  ///< Nothing else touches the columns, and no query tracks what is written.
  digested,   ///< As untracked, but columns that change go into the tick's checksum.
  tracked,    ///< As digested, but rows whose bits change also get a new change tick.
  general,    ///< Any of those three, told apart by branches in the loop.
  aliased,    ///< The callable may write the same row through the world or a parameter.
};

/// The rows that a callable is to iterate over, which are a range of one chunk, and the per-job
/// state that its parameters need. A system that runs once has no chunk.
struct IterContext {
  const ChunkHeader* chunk = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  /// The job's index among the system's jobs. Their results are combined in this order. For a
  /// handler, the index of the event among this tick's of its type.
  std::uint32_t job_index = 0;
  /// The seed for Random, derived from the plugin's seed, the system and the tick.
  std::uint64_t seed = 0;
  CommandBuffer* commands = nullptr;
  /// The scratch memory of the worker that runs the job.
  Scratch* scratch = nullptr;
  /// In a system, a byte for each row of the chunk, which Row::despawn sets. In a predicate, a byte
  /// for each row of the range, which receives the result.
  std::uint8_t* mask = nullptr;
  /// Whether the job's writes go into a checksum.
  bool digests = false;
  /// Is set if the rows after one that throws still get their turn.
  RowFailures* failures = nullptr;
  /// For a system's `each`: its parameters' column pointers, and the mode of a vectorised loop.
  void* const* columns = nullptr;
  LoopMode mode = LoopMode::untracked;
};

/// Tells `iter.failures`, if there is one, which row the exception in flight came from.
void note_throwing_row(const IterContext& iter, std::size_t row) noexcept;

/// Lends a scratch value, whose strings keep their capacity from one use to the next.
[[nodiscard]] void* borrow_record(Scratch& scratch, const Type& type);
void return_record(Scratch& scratch, void* record) noexcept;

}  // namespace orrery::detail
