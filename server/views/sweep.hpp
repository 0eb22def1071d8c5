// Serves many regions in one pass, by indexing the regions and not the entities: each entity is
// tested against the few spheres that overlap its cell, and copied if one holds it. That is the
// cheapest way while most tests are hits. A sweep gives up when they do not, as with the nearest
// few in a huge sphere.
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
  /// What one view selects among the entities in its sphere.
  struct RegionQuery {
    std::uint32_t nearest;
    /// An extra filter, or null if the sweep's selector is enough.
    const host::CompiledQuery* compiled;
    std::span<const ComponentFields> projection;
  };

  explicit Sweep(Budget& responses) : responses_(responses) {}

  /// Scans the selector's matches, on all workers. Returns null if it gave up.
  std::shared_ptr<const SweepResult> run(const StateMachine& state, std::span<const FieldRef> axes,
                                         const Selector& selector, std::span<const Sphere> spheres,
                                         std::vector<RegionQuery> queries);

 private:
  /// An entity that matches a query.
  struct Hit {
    std::uint32_t query;
    /// The candidate's index while the window is tested, and then its row in the scratch batch.
    std::uint32_t row;
  };

  /// All that the exact test reads of a sphere, in half a cache line.
  struct alignas(32) PackedSphere {
    std::array<double, 3> center;
    double squared_radius;
  };

  /// A worker's scratch space for the shard that it is building, in storage order.
  struct alignas(64) Scratch {
    ColumnBatch batch;
    std::vector<Hit> hits;
    std::vector<double> distances;
    /// The number of hits of each query.
    std::vector<std::uint32_t> counts;
    std::vector<std::uint32_t> rows_by_query;
    BroadphaseGrid::Candidates candidates;
  };

  void set_spheres(std::span<const Sphere> spheres);
  [[nodiscard]] bool is_beyond_all(const BroadphaseGrid::Candidates& found,
                                   std::size_t candidate) const;
  void scan_window(const World& world, const host::ChunkView& window, Scratch& scratch);
  /// Appends the pairs that pass the exact test to the hits. Returns false if the sweep gives up.
  bool test(const host::ChunkView& window, std::span<const Hit> pairs, Scratch& scratch);
  static void sort_by_query(Scratch& scratch, SweepResult::Shard& shard);

  Budget& responses_;
  std::vector<PackedSphere> spheres_;
  /// The corners of a box around all of the spheres.
  std::array<double, 3> low_{};
  std::array<double, 3> high_{};
  std::vector<RegionQuery> queries_;
  bool any_nearest_ = false;
  BroadphaseGrid grid_;
  std::size_t max_hits_ = 0;
  /// The scratch space is a member so that its memory is reused.
  std::vector<Scratch> scratch_;
  /// How many more tests may miss before the sweep gives up.
  alignas(64) std::atomic<std::int64_t> misses_left_ = 0;
  std::atomic<bool> gave_up_ = false;
};

}  // namespace orrery::server
