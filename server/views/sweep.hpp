// Serves many regions in one pass, by indexing the regions and not the entities: each entity is
// tested against the few spheres that reach its cell, and copied if one holds it. That is the
// cheapest way while most tests end in a view. A sweep gives up when they do not, as with the
// nearest few in a huge sphere.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "state/state_machine.hpp"
#include "views/broadphase_grid.hpp"
#include "views/sweep_result.hpp"

namespace orrery::server {

class Sweep {
 public:
  /// What one view wants of the entities in its sphere.
  struct RegionQuery {
    std::uint32_t nearest;
    /// Null if the pass's selector is enough.
    const host::CompiledQuery* compiled;
    std::span<const ComponentFields> parts;
  };

  explicit Sweep(Budget& responses) : responses_(responses) {}

  /// Passes over the selector's matches, on all workers. Returns null if it gave up.
  std::shared_ptr<const SweepResult> run(const StateMachine& state, std::span<const FieldRef> axes,
                                         const Selector& selector, std::vector<Sphere> spheres,
                                         std::vector<RegionQuery> queries);

 private:
  /// An entity that a query holds.
  struct Hit {
    std::uint32_t query;
    /// First its candidate in the window, and then its row in the draft.
    std::uint32_t row;
  };

  /// A shard in the making, in the order of storage. A worker's stays in its cache.
  struct alignas(64) Draft {
    ColumnBatch batch;
    std::vector<Hit> hits;
    std::vector<double> distances;
    /// Of each query's hits.
    std::vector<std::uint32_t> counts;
    std::vector<std::uint32_t> rows_by_query;
    BroadphaseGrid::Candidates candidates;
  };

  void pass(const World& world, const host::ChunkView& window, Draft& draft);
  /// Adds the tries that are hits. Returns whether to go on.
  bool test(const host::ChunkView& window, std::span<const Hit> tries, Draft& draft);
  static void sort_by_query(Draft& draft, SweepResult::Shard& shard);

  Budget& responses_;
  std::vector<Sphere> spheres_;
  std::vector<RegionQuery> queries_;
  bool any_nearest_ = false;
  BroadphaseGrid grid_;
  std::size_t most_hits_ = 0;
  /// Kept for their memory.
  std::vector<Draft> drafts_;
  /// How many more tests may be in vain.
  alignas(64) std::atomic<std::int64_t> patience_ = 0;
  std::atomic<bool> gave_up_ = false;
};

}  // namespace orrery::server
