#include "views/interest_manager.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <list>
#include <map>
#include <numeric>
#include <set>

#include "views/column_batch.hpp"
#include "views/coordinates.hpp"
#include "views/position_sample.hpp"
#include "views/selector_bounds.hpp"
#include "views/table_copy.hpp"
#include "views/view_search.hpp"

namespace orrery::server {
namespace {

/// Indexing this many sources for one view costs about as much as searching a shared index.
constexpr std::size_t max_direct_sources = 1024;
/// Testing an entity that an index found costs about as much as scanning this many rows.
constexpr std::size_t rows_per_test = 64;
/// Above this many selectors, a scan for each is avoided if there is another plan.
constexpr std::size_t max_scanned_selectors = 8;
/// This many more sweeps cost less than copying a large world and indexing the copy.
constexpr int max_sweep_retries = 4;

/// Returns about a hundred steps of a float at the sphere's centre.
double least_retry_radius(const Sphere& sphere) {
  const auto [x, y, z] = sphere.center;
  return 1e-5 * std::max({std::abs(x), std::abs(y), std::abs(z), 1.0});
}

/// Returns nullopt if the followed entity is gone or has no finite position.
std::optional<Sphere> sphere_of(const Region& region, const World& world) {
  Sphere sphere = region.sphere;
  for (std::size_t i = 0; region.follow && i < region.axes.size(); ++i) {
    if (!world.has(region.follow, *region.axes[i].type)) return std::nullopt;
    sphere.center[i] = coordinate_of(world.gather({&region.follow, 1}, region.axes[i]).at(0));
  }
  return is_finite(sphere.center) ? std::optional(sphere) : std::nullopt;
}

/// The term that names the target with the fewest sources, and their number. The term is null if
/// the selector names no target, or names fewer ids than that.
std::pair<const Term*, std::size_t> narrowest_relation(const Selector& selector,
                                                       const World& world) {
  std::pair<const Term*, std::size_t> best{nullptr, std::numeric_limits<std::size_t>::max()};
  if (selector.entities) best.second = selector.entities->size();
  for (const Term& term : selector.all_of) {
    if (!term.target) continue;
    const std::size_t sources = host::count_sources(world, *term.target, *term.type);
    if (sources < best.second) best = {&term, sources};
  }
  return best;
}

/// Views share their large compound values, which a copy of tables does not do.
bool has_compounds(const QueryRead& read) {
  return std::ranges::any_of(types_read_by(read), [](const ComponentFields& named) {
    return std::ranges::any_of(named.fields, [](const FieldRef& field) {
      return field.field().type() == FieldType::compound;
    });
  });
}

}  // namespace

/// Chooses and runs the plans for the views of one `find`.
class InterestManager::Planner {
 public:
  Planner(InterestManager& manager, std::span<const View* const> views, Listener& listener)
      : manager_(manager), world_(manager.state_.world()), views_(views), listener_(listener) {}

  void run() {
    for (std::size_t view = 0; view < views_.size(); ++view) charged_to(view, [&] { add(view); });
    manager_.state_.parallel_for(direct_.size(), [&](std::size_t i) {
      const ViewSearch& search = direct_[i].second;
      if (!listener_.wants(search.view)) return;
      charged_to(search.view,
                 [&] { search_among(matches_of(*search.group), direct_[i].first, search); });
    });
    for (; !by_axes_.empty(); by_axes_.pop_front()) {
      auto& [axes, searches] = by_axes_.front();
      set_aside_broad(axes, searches);
      try_sweeps(axes, searches);
      start_from_bounds(axes, searches);
      copy_around(axes, searches);
      axes.size() < 3 ? search_indexes(manager_.index_2d_, axes, searches)
                      : search_indexes(manager_.index_3d_, axes, searches);
    }
    std::erase_if(scanned_, [&](const ViewGroup* group) { return try_copy(*group); });
    manager_.state_.parallel_for(scanned_.size(), [&](std::size_t i) { scan(*scanned_[i]); });
  }

 private:
  using Searches = std::pair<Axes, std::vector<ViewSearch>>;

  /// Reports the time of `work` in equal shares.
  template <class Work>
  void charged_to(std::span<const std::size_t> views, Work work) const {
    const Time start = Time::clock::now();
    work();
    const Duration time = Time::clock::now() - start;
    for (const std::size_t view : views) listener_.spent(view, time / std::ssize(views));
  }
  template <class Work>
  void charged_to(const std::size_t& view, Work work) const {
    charged_to(std::span(&view, 1), work);
  }

  void add(std::size_t index) {
    const View& view = *views_[index];
    const Selector& selector = view.read.selector;
    ViewGroup& group = groups_.try_emplace(view.selector_key, world_, selector).first->second;
    const auto [relation, sources] = narrowest_relation(selector, world_);
    const bool direct = selector.entities || sources <= max_direct_sources;
    const bool indexed = !view.region && !direct && group.is_narrowed_by_index(world_);
    std::optional<Region> bounds;
    if (!view.region && !direct && !indexed) bounds = bounds_of(selector);
    const std::optional<Region>& region = view.region ? view.region : bounds;
    if (!region) {
      group.relation = indexed ? nullptr : relation;
      return add_scan(group, index);
    }
    const std::optional<Sphere> sphere = sphere_of(*region, world_);
    if (!sphere) return;
    const ViewSearch search{.view = index,
                            .group = &group,
                            .sphere = *sphere,
                            .nearest = region->nearest,
                            .projection = view.read.projection,
                            .can_wait = is_all_in_batches(view.read)};
    if (!direct) return add_search(region->axes, search);
    group.relation = relation;
    direct_.emplace_back(region->axes, search);
  }

  void add_scan(ViewGroup& group, std::size_t view) {
    if (group.non_spatial.empty()) scanned_.push_back(&group);
    group.non_spatial.push_back(view);
  }

  /// A two-stage search is added while the first batch is running, so it must join a later batch.
  void add_search(const Axes& axes, const ViewSearch& search) {
    const auto open = std::next(by_axes_.begin(), search.then ? 1 : 0);
    auto shared = std::ranges::find(open, by_axes_.end(), axes, &Searches::first);
    if (shared == by_axes_.end()) shared = by_axes_.insert(shared, {axes, {}});
    shared->second.push_back(search);
  }

  void search_among(std::vector<Entity> entities, const Axes& axes,
                    const ViewSearch& search) const {
    ShardedIndex<3> index;
    index.assign(world_, axes, std::move(entities));
    listener_.found(search.view, index.find(search.sphere, search.nearest).entities);
  }

  void finish(const ViewSearch& search, std::vector<Entity> entities) const {
    if (!search.then) return listener_.found(search.view, std::move(entities));
    search_among(std::move(entities), search.then->first, search.then->second);
  }

  /// Many large regions with a selector each, such as a player's units, start from the selectors.
  void start_from_bounds(const Axes& axes, std::vector<ViewSearch>& searches) {
    if (groups_of(searches).size() <= max_scanned_selectors) return;
    std::erase_if(searches, [&](const ViewSearch& search) {
      const std::optional<Region> bounds =
          search.sphere.box ? std::nullopt : bounds_of(search.group->selector);
      if (!bounds) return false;
      const auto then = std::make_shared<const std::pair<Axes, ViewSearch>>(axes, search);
      add_search(bounds->axes, {search.view, search.group, bounds->sphere, 0, {}, then});
      return true;
    });
  }

  [[nodiscard]] std::vector<Entity> matches_of(const ViewGroup& group) const {
    if (group.relation == nullptr) return world_.select(group.selector);
    std::vector<Entity> sources = world_.sources(*group.relation->target, *group.relation->type);
    std::erase_if(sources, [&](Entity source) { return !group.compiled.matches(source); });
    return sources;
  }

  void scan(const ViewGroup& group) const {
    const auto wanted = [&](std::size_t view) { return listener_.wants(view); };
    if (std::ranges::none_of(group.non_spatial, wanted)) return;
    std::vector<Entity> matches;
    charged_to(group.non_spatial, [&] { matches = matches_of(group); });
    for (const std::size_t view : group.non_spatial) {
      if (wanted(view)) charged_to(view, [&] { listener_.found(view, matches); });
    }
  }

  /// Serves the group's views that are not spatial from a copy, if that suits them.
  [[nodiscard]] bool try_copy(const ViewGroup& group) const {
    if (group.selector.entities || group.compiled.rows() < min_copied_rows ||
        group.compiled.has_few_candidates() ||
        std::ranges::any_of(group.non_spatial,
                            [&](std::size_t view) { return has_compounds(views_[view]->read); })) {
      return false;
    }
    charged_to(group.non_spatial, [&] {
      listener_.matched(group.non_spatial, find_matches(manager_.state_, group.compiled));
    });
    return true;
  }

  /// A sweep copies a row for each view that holds it, and so suits only views that hold few.
  void set_aside_broad(const Axes& axes, std::vector<ViewSearch>& searches) {
    if (world_.size() < min_copied_rows) return;
    const PositionSample sample(world_, axes);
    const auto narrow = std::ranges::partition(searches, [&](const ViewSearch& search) {
      return !search.then && sample.is_broad(likely_sphere(search));
    });
    std::vector<ViewSearch> broad(searches.begin(), narrow.begin());
    searches.erase(searches.begin(), narrow.begin());
    if (groups_of(broad).size() <= max_scanned_selectors) {
      // The bounds of a selector are no part of the view, which then holds every match.
      std::erase_if(broad, [&](const ViewSearch& search) {
        if (search.sphere.box) add_scan(*search.group, search.view);
        return search.sphere.box.has_value();
      });
      copy_around(axes, broad);
    }
    std::ranges::move(broad, std::back_inserter(searches));
  }

  /// Removes the searches that an encoder will make, in a copy of their selector's matches.
  void copy_around(const Axes& axes, std::vector<ViewSearch>& searches) {
    const std::set<const ViewGroup*> groups = groups_of(searches);
    if (groups.size() > max_scanned_selectors || !std::ranges::all_of(axes, is_batched)) return;
    for (const ViewGroup* group : groups) {
      const auto own = std::ranges::partition(searches, [&](const ViewSearch& search) {
        return search.group != group || !search.can_wait || search.sphere.box;
      });
      const host::CompiledQuery placed(world_, with_axes(group->selector, axes));
      if (own.empty() || placed.rows() < min_copied_rows) continue;
      const std::vector<std::size_t> views = views_of(own);
      charged_to(views, [&] {
        const Matches matches = find_matches(manager_.state_, placed);
        if (!listener_.matched_around(views, spheres_of(own), axes, matches)) return;
        searches.erase(own.begin(), own.end());
      });
    }
  }

  /// Returns null unless the search keeps only the nearest in the view's region.
  [[nodiscard]] const Region* nearest_region(const ViewSearch& search) const {
    const std::optional<Region>& region = views_[search.view]->region;
    return region && search.nearest != 0 ? &*region : nullptr;
  }

  [[nodiscard]] Sphere likely_sphere(const ViewSearch& search) const {
    const Region* const region = nearest_region(search);
    return region == nullptr ? search.sphere
                             : Sphere{search.sphere.center, region->likely_radius()};
  }

  /// Removes the searches that a sweep served from `searches`.
  void try_sweeps(const Axes& axes, std::vector<ViewSearch>& searches) {
    if (searches.empty()) return;
    if (sweep(axes, searches)) {
      // Those whose guess fell short have made a wider one.
      for (int retry = 0; retry < max_sweep_retries; ++retry) {
        std::erase_if(searches, std::mem_fn(&ViewSearch::done));
        if (searches.empty() || !sweep(axes, searches)) break;
      }
    } else {
      // Retry with the unfiltered searches alone, which seldom make a sweep give up.
      const auto unfiltered = std::ranges::partition(searches, [](const ViewSearch& search) {
        return search.nearest != 0 || !search.group->matches_all();
      });
      if (!unfiltered.empty() && unfiltered.size() < searches.size()) sweep(axes, unfiltered);
    }
    std::erase_if(searches, std::mem_fn(&ViewSearch::done));
  }

  /// Marks the searches that it served as done. Returns false if it gave up.
  bool sweep(const Axes& axes, std::span<ViewSearch> searches) {
    const Time start = Time::clock::now();
    std::vector<Sphere> spheres;
    spheres.reserve(searches.size());
    const bool one_group = of_one_group(searches);
    std::vector<Sweep::RegionQuery> queries;
    queries.reserve(searches.size());
    for (const ViewSearch& search : searches) {
      const bool tests = !one_group && !search.group->matches_all();
      queries.push_back(
          {search.nearest, tests ? &search.group->compiled : nullptr, search.projection});
      spheres.push_back(likely_sphere(search));
    }
    const Selector shared = one_group ? searches[0].group->selector : Selector{};
    const auto result =
        manager_.sweep_.run(manager_.state_, axes, shared, spheres, std::move(queries));
    charge_sweep(searches, result.get(), Time::clock::now() - start);
    if (!result) return false;
    for (std::size_t query = 0; query < searches.size(); ++query) {
      ViewSearch& search = searches[query];
      const std::size_t hits = result->hits(query);
      search.done = hits >= search.nearest || spheres[query].radius == search.sphere.radius;
      if (const Region* region = nearest_region(search)) {
        // A guess of 0, as among entities that all stood on one point, could never grow.
        const double floor = search.done ? 0 : least_retry_radius(search.sphere);
        region->learn(std::max(spheres[query].radius, floor), hits);
      }
    }
    report_swept(searches, result);
    return true;
  }

  /// Copying a hit costs about as much as scanning 32 rows, and all share the scan.
  void charge_sweep(std::span<const ViewSearch> searches, const SweepResult* result,
                    Duration time) {
    std::vector<std::size_t> weights(searches.size(), 1 + world_.size() / 32 / searches.size());
    for (std::size_t i = 0; result != nullptr && i < weights.size(); ++i)
      weights[i] += result->hits(i);
    const std::size_t total = std::reduce(weights.begin(), weights.end());
    for (std::size_t i = 0; i < weights.size(); ++i) {
      listener_.spent(searches[i].view, time * weights[i] / total);
    }
  }

  void report_swept(std::span<const ViewSearch> searches,
                    const std::shared_ptr<const SweepResult>& result) {
    std::vector<std::size_t> now;
    for (std::size_t query = 0; query < searches.size(); ++query) {
      const ViewSearch& search = searches[query];
      if (!search.done) continue;
      search.can_wait ? listener_.deferred(search.view, result, query) : now.push_back(query);
    }
    manager_.state_.parallel_for(now.size(), [&](std::size_t i) {
      const ViewSearch& search = searches[now[i]];
      if (!listener_.wants(search.view)) return;
      charged_to(search.view, [&] {
        if (!search.then) return listener_.swept(search.view, *result, now[i]);
        finish(search, result->reader().entities_of(result->rows(now[i])));
      });
    });
  }

  template <std::size_t N>
  void search_indexes(ShardedIndex<N>& index, const Axes& axes, std::vector<ViewSearch>& searches) {
    if (!of_one_group(searches)) search_all(index, axes, nullptr, searches);
    std::erase_if(searches,
                  [&](const ViewSearch& left) { return left.done || !listener_.wants(left.view); });
    while (!searches.empty()) {
      const ViewGroup* const group = searches[0].group;
      const auto own = std::ranges::partition(
          searches, [&](const ViewSearch& search) { return search.group != group; });
      search_all(index, axes, group, own);
      searches.erase(own.begin(), own.end());
    }
  }

  /// Runs the searches on an index of `owner`'s matches, or of all entities if `owner` is null.
  template <std::size_t N>
  void search_all(ShardedIndex<N>& index, const Axes& axes, const ViewGroup* owner,
                  std::span<ViewSearch> searches) {
    charged_to(views_of(searches), [&] {
      index.assign(manager_.state_, axes, owner == nullptr ? Selector{} : owner->selector,
                   spheres_of(searches));
    });
    manager_.state_.parallel_for(searches.size(), [&](std::size_t i) {
      ViewSearch& search = searches[i];
      if (!listener_.wants(search.view)) return;
      charged_to(search.view, [&] {
        auto found = owner == nullptr ? search_shared(index, search)
                                      : index.find(search.sphere, search.nearest);
        search.done = found.has_value();
        if (!found) return;
        const Region* const region = nearest_region(search);
        if (region != nullptr) region->learn(found->reach, found->entities.size());
        finish(search, std::move(found->entities));
      });
    });
  }

  template <std::size_t N>
  std::optional<Neighbors> search_shared(const ShardedIndex<N>& index,
                                         const ViewSearch& search) const {
    ViewGroup& group = *search.group;
    if (group.matches_all()) return index.find(search.sphere, search.nearest);
    const std::size_t max_tests = max_direct_sources + world_.size() / rows_per_test;
    if (group.tested > max_tests) return std::nullopt;
    std::size_t tests_left = max_tests;
    auto entities = index.find_matching(search.sphere, search.nearest, group.compiled, tests_left);
    group.tested += max_tests - tests_left + (entities ? 0 : 1);
    return entities;
  }

  InterestManager& manager_;
  const World& world_;
  std::span<const View* const> views_;
  Listener& listener_;
  std::map<std::string_view, ViewGroup> groups_;
  std::vector<const ViewGroup*> scanned_;
  std::vector<std::pair<Axes, ViewSearch>> direct_;
  std::list<Searches> by_axes_;
};

void InterestManager::find(std::span<const View* const> views, Listener& listener) {
  Planner(*this, views, listener).run();
}

}  // namespace orrery::server
