// Finds the entities of many views at once. A view is `placed` if it has a region, or if its
// `where` bounds some fields, which makes a region on those. Each goes the first way that fits:
//
//   by a relation   it names a target with few sources, or with any number if it is not placed
//   by a sweep      it is placed; all on the same axes share one pass
//   by its bounds   the sweep gave up on many selectors; their bounds are swept, and the region is
//                   then sought among what that finds
//   by an index     the sweep gave up; all on the same axes share one, but for a selector whose
//                   tests have cost as much as a pass, which gets one of its own matches
//   by a list       it is not placed; all with the same selector share one pass
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "views/sharded_index.hpp"
#include "views/sweep.hpp"

namespace orrery::server {

class InterestManager {
 public:
  /// Is called on the workers, at once. A view is named by its place in the list.
  struct Listener {
    /// Whether the view's entities are still wanted.
    std::function<bool(std::size_t view)> wants;
    std::function<void(std::size_t view, std::vector<Entity>)> found;
    /// Takes the place of `found` for a view that a sweep has copied, as its `query`.
    std::function<void(std::size_t view, const SweepResult&, std::size_t query)> swept;
    /// The same, on one thread, for a view that can be read from the result later.
    std::function<void(std::size_t view, const std::shared_ptr<const SweepResult>&,
                       std::size_t query)>
        deferred;
  };

  InterestManager(const StateMachine& state, Budget& responses)
      : state_(state), sweep_(responses) {}

  /// It does not tell of a view that has nobody to follow, which is empty.
  void find(std::span<const View* const> views, const Listener& listener);

 private:
  class Round;

  const StateMachine& state_;
  Sweep sweep_;
  ShardedIndex<2> plane_;
  ShardedIndex<3> volume_;
};

}  // namespace orrery::server
