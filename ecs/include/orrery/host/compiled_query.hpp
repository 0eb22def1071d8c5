// How a host reads much of a world between two ticks. While nothing changes the world, any number
// of threads may use these and World's untyped reads.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "orrery/host/chunk_view.hpp"

namespace orrery {
class World;
}

namespace orrery::detail {
class Matcher;
class Scratch;
}  // namespace orrery::detail

namespace orrery::host {

/// A selector that is resolved once, to test many entities.
class CompiledQuery {
 public:
  CompiledQuery(const World& world, const Selector& selector);
  ~CompiledQuery();

  [[nodiscard]] bool matches(Entity entity) const;
  [[nodiscard]] bool matches(const ChunkView& rows, std::uint32_t row) const;
  /// The chunks whose archetype matches.
  [[nodiscard]] std::vector<ChunkView> chunks() const;
  /// Visits each run of matching rows in one of `chunks()`.
  void each_run(const ChunkView& chunk, const std::function<void(const ChunkView&)>& visit) const;

 private:
  std::unique_ptr<detail::Matcher> matcher_;
  detail::Scratch* scratch_;
};

/// How many entities have this relation to the target.
[[nodiscard]] std::size_t count_sources(const World& world, Entity target, const Type& relation);

}  // namespace orrery::host
