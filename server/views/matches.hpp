#pragma once

#include <cstdint>
#include <orrery/host/compiled_query.hpp>
#include <span>
#include <vector>

#include "state/state_machine.hpp"

namespace orrery::server {

/// The rows that match a selector, in storage order. They are valid until the world changes.
struct Matches {
  struct InChunk {
    host::ChunkView chunk;
    /// The matches are the first `count` of the rows that the mask has, or of all if it is empty.
    std::uint32_t count = 0;
    host::RowMask mask{};
  };

  /// Each has at least one match.
  std::vector<InChunk> chunks;
  /// How many rows match, whatever the limit.
  std::uint64_t total = 0;
};

/// Tests the rows on all workers, if the query needs that. A `limit` of 0 is none.
Matches find_matches(const StateMachine& state, const host::CompiledQuery& query,
                     std::uint64_t limit = 0);

/// Whether finding that many entities one by one costs more than `find_matches_among`.
bool is_worth_a_scan(const World& world, std::size_t entities);

/// Finds the query's matches that are among `entities`, and perhaps a few other matches.
Matches find_matches_among(const StateMachine& state, const host::CompiledQuery& query,
                           std::span<const Entity> entities);

}  // namespace orrery::server
