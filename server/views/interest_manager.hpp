// Finds the entities of many views at once. A view is spatial if it has a region, or if its `where`
// bounds some fields, which then act as axes. Each view uses the first plan that applies:
//
//   ids        the view names its entities, which are tested one by one
//   relation   the view names a target with few sources, or with any number if it is not spatial
//   field      the view has no region, and an index on a field leaves few entities to test
//   sweep      the view is spatial; all views on the same axes share one scan
//   bounds     the sweep gave up on many selectors; their bounds are swept instead, and the region
//              is then searched among the results
//   index      the sweep gave up; all views on the same axes share an index, except that a selector
//              whose tests have cost as much as a scan gets an index of its own matches
//   scan       the view is not spatial; all views with the same selector share one scan
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "views/sharded_index.hpp"
#include "views/sweep.hpp"

namespace orrery::server {

class InterestManager {
 public:
  /// Receives the results, concurrently on the workers. A view is identified by its index.
  struct Listener {
    /// Whether the view's entities are still wanted.
    std::function<bool(std::size_t view)> wants;
    std::function<void(std::size_t view, std::vector<Entity>)> found;
    /// Takes the place of `found` for a view that a sweep has copied, as its `query`.
    std::function<void(std::size_t view, const SweepResult&, std::size_t query)> swept;
    /// As `swept`, but on one thread, for a view that can be read from the result later.
    std::function<void(std::size_t view, const std::shared_ptr<const SweepResult>&,
                       std::size_t query)>
        deferred;
  };

  InterestManager(const StateMachine& state, Budget& responses)
      : state_(state), sweep_(responses) {}

  /// A view whose followed entity has no position is empty, and is not reported.
  void find(std::span<const View* const> views, const Listener& listener);

 private:
  class Planner;

  const StateMachine& state_;
  Sweep sweep_;
  ShardedIndex<2> index_2d_;
  ShardedIndex<3> index_3d_;
};

}  // namespace orrery::server
