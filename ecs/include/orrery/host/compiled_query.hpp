// How a host reads much of a world between two ticks. While nothing changes the world, any number
// of threads may use these and World's untyped reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "orrery/host/chunk_view.hpp"

namespace orrery {
class World;
}

namespace orrery::detail {
class Matcher;
struct WorldCore;
}  // namespace orrery::detail

namespace orrery::host {

/// A bit for each row of a view, from the lowest bit of the first word on.
using RowMask = std::vector<std::uint64_t>;

/// A selector that is resolved once, to test many entities.
class CompiledQuery {
 public:
  CompiledQuery(const World& world, const Selector& selector);
  ~CompiledQuery();

  [[nodiscard]] bool matches(Entity entity) const;
  [[nodiscard]] bool matches(const ChunkView& rows, std::uint32_t row) const;
  /// The chunks whose archetype matches, or as many of them as it takes to have that many rows.
  [[nodiscard]] std::vector<ChunkView> chunks(std::size_t rows = SIZE_MAX) const;
  /// The number of rows in all those chunks.
  [[nodiscard]] std::size_t rows() const;
  /// Whether some of those rows may not match.
  [[nodiscard]] bool tests_rows() const;
  /// Whether an index, a sparse component or a relation leaves so few entities that World::select
  /// finds the matches far sooner than a pass over the chunks would.
  [[nodiscard]] bool has_few_candidates() const;
  /// The matching rows of one of `chunks()`.
  [[nodiscard]] RowMask mask(const ChunkView& chunk) const;
  /// Visits each run of matching rows in one of `chunks()`.
  void each_run(const ChunkView& chunk, const std::function<void(const ChunkView&)>& visit) const;

 private:
  detail::WorldCore& core_;
  std::unique_ptr<detail::Matcher> matcher_;
};

/// How many entities have this relation to the target.
[[nodiscard]] std::size_t count_sources(const World& world, Entity target, const Type& relation);

}  // namespace orrery::host
