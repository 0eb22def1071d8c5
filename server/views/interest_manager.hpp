// Finds the entities of many views at once. A view is spatial if it has a region, or if its `where`
// bounds some fields, which then act as axes. Each view uses the first plan that applies:
//
//   ids        the view names its entities, which are tested one by one
//   relation   the view names a target with few sources, or with any number if it is not spatial
//   field      the view has no region, and an index on a field leaves few entities to test
//   copy       the region holds much of a large world; the rows that match the selector are copied,
//              and an encoder searches the copy. This plan is tried again for the views that the
//              next two have left over.
//   sweep      the view is spatial; all views on the same axes share one scan. One that keeps only
//              the nearest tries the radius that would have been enough in its last frame.
//   bounds     the sweep gave up on many selectors; their bounds are swept instead, and the region
//              is then searched among the results
//   index      the sweep gave up; all views on the same axes share an index, except that a selector
//              whose tests have cost as much as a scan gets an index of its own matches
//   scan       the view is not spatial; all views with the same selector share one scan, or one
//              copy for each kind of fields if there are many rows
#pragma once

#include <span>
#include <vector>

#include "base/clock.hpp"
#include "views/matches.hpp"
#include "views/sharded_index.hpp"
#include "views/sweep.hpp"

namespace orrery::server {

class InterestManager {
 public:
  /// Receives the results. A view is identified by its index. The first four functions are called
  /// concurrently on the workers, and the others on one thread.
  class Listener {
   public:
    virtual ~Listener() = default;

    /// Whether the view's entities are still wanted.
    [[nodiscard]] virtual bool wants(std::size_t view) const = 0;
    /// Reports work that was done for the view, or its share of work that was done for several.
    virtual void spent(std::size_t view, Duration time) = 0;
    virtual void found(std::size_t view, std::vector<Entity> entities) = 0;
    /// Takes the place of `found` for a view that a sweep has copied, as its `query`.
    virtual void swept(std::size_t view, const SweepResult& result, std::size_t query) = 0;
    /// As `swept`, for a view that can be read from the result later.
    virtual void deferred(std::size_t view, const std::shared_ptr<const SweepResult>& result,
                          std::size_t query) = 0;
    /// Each of the views holds all of the matches.
    virtual void matched(std::span<const std::size_t> views, const Matches& matches) = 0;
    /// Each of the views holds those of the matches that its region keeps in its sphere. Returns
    /// false to have them found in another way.
    virtual bool matched_around(std::span<const std::size_t> views, std::span<const Sphere> spheres,
                                std::span<const FieldRef> axes, const Matches& matches) = 0;
  };

  InterestManager(const StateMachine& state, Budget& responses)
      : state_(state), sweep_(responses) {}

  /// A view whose followed entity has no position is empty, and is not reported.
  void find(std::span<const View* const> views, Listener& listener);

 private:
  class Planner;

  const StateMachine& state_;
  Sweep sweep_;
  ShardedIndex<2> index_2d_;
  ShardedIndex<3> index_3d_;
};

}  // namespace orrery::server
