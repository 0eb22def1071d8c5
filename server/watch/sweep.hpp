// Serves many regions in one pass, by indexing the regions and not the entities: each entity is
// tested against the few balls that reach its cell, and copied if one holds it. That is the
// cheapest way while most tests end in a view. A sweep gives up when they do not, as with the
// nearest few in a huge ball.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "simulation/simulation.hpp"
#include "watch/coverage.hpp"
#include "watch/haul.hpp"

namespace orrery::server {

class Sweep {
 public:
  /// What one view wants of the entities in its ball.
  struct Net {
    std::uint32_t nearest;
    /// Null if the pass's selector is enough.
    const host::CompiledQuery* sieve;
    std::span<const QueryRead::Part> parts;
  };

  explicit Sweep(Budget& responses) : responses_(responses) {}

  /// Passes over the selector's matches, on all workers. Returns null if it gave up.
  std::shared_ptr<const Haul> run(Simulation& simulation, std::span<const FieldRef> axes,
                                  const Selector& selector, std::vector<Ball> balls,
                                  std::vector<Net> nets);

 private:
  /// An entity that a net holds.
  struct Hit {
    std::uint32_t net;
    /// First its candidate in the window, and then its row in the draft.
    std::uint32_t row;
  };

  /// A shard in the making, in the order of storage. A worker's stays in its cache.
  struct alignas(64) Draft {
    Sheet sheet;
    std::vector<Hit> hits;
    std::vector<double> distances;
    /// Of each net's hits.
    std::vector<std::uint32_t> counts;
    std::vector<std::uint32_t> rows_by_net;
    Coverage::Candidates candidates;
  };

  void pass(const World& world, const host::ChunkView& window, Draft& draft);
  /// Adds the tries that are hits. Returns whether to go on.
  bool test(const host::ChunkView& window, std::span<const Hit> tries, Draft& draft);
  static void sort_by_net(Draft& draft, Haul::Shard& shard);

  Budget& responses_;
  std::vector<Ball> balls_;
  std::vector<Net> nets_;
  bool any_nearest_ = false;
  Coverage coverage_;
  std::size_t most_hits_ = 0;
  /// Kept for their memory.
  std::vector<Draft> drafts_;
  /// How many more tests may be in vain.
  alignas(64) std::atomic<std::int64_t> patience_ = 0;
  std::atomic<bool> gave_up_ = false;
};

}  // namespace orrery::server
