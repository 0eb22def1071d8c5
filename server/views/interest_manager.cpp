#include "views/interest_manager.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <list>
#include <map>
#include <orrery/host/indexes.hpp>
#include <set>

#include "views/coordinates.hpp"
#include "views/selector_bounds.hpp"

namespace orrery::server {
namespace {

/// Indexing this many sources for one view costs about as much as searching a shared index.
constexpr std::size_t max_direct_sources = 1024;
/// Up to this many entities, a field's index costs a view less than its share of a sweep.
constexpr std::size_t max_indexed_entities = 256;
/// Testing an entity that an index found costs about as much as scanning this many rows.
constexpr std::size_t rows_per_test = 64;
/// Above this many selectors, a scan for each is avoided if there is another plan.
constexpr std::size_t max_scanned_selectors = 8;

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

/// Whether a sweep copies all that the read asks for, so that it needs the world no further.
bool is_all_in_batches(const QueryRead& read) {
  return read.relations.empty() &&
         std::ranges::all_of(read.projection, [](const ComponentFields& component) {
           return component.type->kind() == Kind::component &&
                  std::ranges::all_of(component.fields, is_batched);
         });
}

}  // namespace

/// Chooses and runs the plans for the views of one `find`.
class InterestManager::Planner {
 public:
  Planner(InterestManager& manager, const Listener& listener)
      : manager_(manager), world_(manager.state_.world()), listener_(listener) {}

  void add(std::size_t index, const View& view) {
    const Selector& selector = view.read.selector;
    Group& group = groups_.try_emplace(view.selector_key, world_, selector).first->second;
    const auto [relation, sources] = narrowest_relation(selector, world_);
    const bool direct = selector.entities || sources <= max_direct_sources;
    std::optional<Region> region = view.region;
    const bool indexed = !region && !direct && group.is_narrowed_by_index(world_);
    if (!region && !direct && !indexed) region = bounds_of(selector);
    if (!region) {
      group.relation = indexed ? nullptr : relation;
      if (group.non_spatial.empty()) scanned_.push_back(&group);
      return group.non_spatial.push_back(index);
    }
    const std::optional<Sphere> sphere = sphere_of(*region, world_);
    if (!sphere) return;
    const Search search{.view = index,
                        .group = &group,
                        .sphere = *sphere,
                        .nearest = region->nearest,
                        .projection = view.read.projection,
                        .can_wait = is_all_in_batches(view.read)};
    if (!direct) return add_search(region->axes, search);
    group.relation = relation;
    direct_.emplace_back(region->axes, search);
  }

  void run() {
    manager_.state_.parallel_for(scanned_.size(), [&](std::size_t i) { scan(*scanned_[i]); });
    manager_.state_.parallel_for(direct_.size(), [&](std::size_t i) {
      const auto& [axes, search] = direct_[i];
      if (listener_.wants(search.view)) search_among(matches_of(*search.group), axes, search);
    });
    for (; !by_axes_.empty(); by_axes_.pop_front()) {
      auto& [axes, searches] = by_axes_.front();
      try_sweeps(axes, searches);
      start_from_bounds(axes, searches);
      axes.size() < 3 ? search_indexes(manager_.index_2d_, axes, searches)
                      : search_indexes(manager_.index_3d_, axes, searches);
    }
  }

 private:
  /// The views that share a selector.
  struct Group {
    Group(const World& world, const Selector& given) : selector(given), compiled(world, given) {}

    [[nodiscard]] bool matches_all() const { return !selector.has_terms(); }
    [[nodiscard]] bool is_narrowed_by_index(const World& world) {
      if (!narrowed) narrowed = host::is_narrowed_by_index(world, selector, max_indexed_entities);
      return *narrowed;
    }

    const Selector& selector;
    host::CompiledQuery compiled;
    /// If set, matches are looked for only among the sources of this relation's target.
    const Term* relation = nullptr;
    /// The views that are not spatial, and so hold every match.
    std::vector<std::size_t> non_spatial;
    /// The number of entities that the group's searches of a shared index have tested.
    std::atomic<std::size_t> tested = 0;
    std::optional<bool> narrowed;
  };

  using Axes = std::vector<FieldRef>;

  struct Search {
    std::size_t view;
    Group* group;
    Sphere sphere;
    std::uint32_t nearest;
    std::span<const ComponentFields> projection;
    /// An optional second search, which runs on the results of this one.
    std::shared_ptr<const std::pair<Axes, Search>> then;
    bool can_wait = false;
    bool done = false;
  };
  using Searches = std::pair<Axes, std::vector<Search>>;

  /// A two-stage search is added while the first batch is running, so it must join a later batch.
  void add_search(const Axes& axes, const Search& search) {
    const auto open = std::next(by_axes_.begin(), search.then ? 1 : 0);
    auto shared = std::ranges::find(open, by_axes_.end(), axes, &Searches::first);
    if (shared == by_axes_.end()) shared = by_axes_.insert(shared, {axes, {}});
    shared->second.push_back(search);
  }

  void search_among(std::vector<Entity> entities, const Axes& axes, const Search& search) const {
    ShardedIndex<3> index;
    index.assign(world_, axes, std::move(entities));
    listener_.found(search.view, index.find(search.sphere, search.nearest));
  }

  void finish(const Search& search, std::vector<Entity> entities) const {
    if (!search.then) return listener_.found(search.view, std::move(entities));
    search_among(std::move(entities), search.then->first, search.then->second);
  }

  /// Many large regions with a selector each, such as a player's units, start from the selectors.
  void start_from_bounds(const Axes& axes, std::vector<Search>& searches) {
    std::set<const Group*> groups;
    for (const Search& search : searches) groups.insert(search.group);
    if (groups.size() <= max_scanned_selectors) return;
    std::erase_if(searches, [&](const Search& search) {
      const std::optional<Region> bounds =
          search.sphere.box ? std::nullopt : bounds_of(search.group->selector);
      if (!bounds) return false;
      const auto then = std::make_shared<const std::pair<Axes, Search>>(axes, search);
      add_search(bounds->axes, {search.view, search.group, bounds->sphere, 0, {}, then});
      return true;
    });
  }

  [[nodiscard]] std::vector<Entity> matches_of(const Group& group) const {
    if (group.relation == nullptr) return world_.select(group.selector);
    std::vector<Entity> sources = world_.sources(*group.relation->target, *group.relation->type);
    std::erase_if(sources, [&](Entity source) { return !group.compiled.matches(source); });
    return sources;
  }

  void scan(const Group& group) const {
    if (std::ranges::none_of(group.non_spatial, listener_.wants)) return;
    const std::vector<Entity> matches = matches_of(group);
    for (const std::size_t view : group.non_spatial) {
      if (listener_.wants(view)) listener_.found(view, matches);
    }
  }

  static std::vector<Sphere> spheres_of(std::span<const Search> searches) {
    std::vector<Sphere> spheres(searches.size());
    std::ranges::transform(searches, spheres.begin(), &Search::sphere);
    return spheres;
  }

  static bool of_one_group(std::span<const Search> searches) {
    return std::ranges::all_of(
        searches, [&](const Search& search) { return search.group == searches[0].group; });
  }

  /// Removes the searches that a sweep served from `searches`.
  void try_sweeps(const Axes& axes, std::vector<Search>& searches) {
    if (sweep(axes, searches)) return searches.clear();
    // Retry with the unfiltered searches alone, which seldom make a sweep give up.
    const auto unfiltered = std::ranges::partition(searches, [](const Search& search) {
      return search.nearest != 0 || !search.group->matches_all();
    });
    if (unfiltered.empty() || unfiltered.size() == searches.size() || !sweep(axes, unfiltered))
      return;
    searches.erase(unfiltered.begin(), unfiltered.end());
  }

  bool sweep(const Axes& axes, std::span<const Search> searches) {
    const bool one_group = of_one_group(searches);
    std::vector<Sweep::RegionQuery> queries;
    queries.reserve(searches.size());
    for (const Search& search : searches) {
      const bool tests = !one_group && !search.group->matches_all();
      queries.push_back(
          {search.nearest, tests ? &search.group->compiled : nullptr, search.projection});
    }
    const Selector shared = one_group ? searches[0].group->selector : Selector{};
    const auto result = manager_.sweep_.run(manager_.state_, axes, shared, spheres_of(searches),
                                            std::move(queries));
    if (!result) return false;
    std::vector<std::size_t> now;
    for (std::size_t query = 0; query < searches.size(); ++query) {
      const Search& search = searches[query];
      search.can_wait ? listener_.deferred(search.view, result, query) : now.push_back(query);
    }
    manager_.state_.parallel_for(now.size(), [&](std::size_t i) {
      const Search& search = searches[now[i]];
      if (!listener_.wants(search.view)) return;
      if (!search.then) return listener_.swept(search.view, *result, now[i]);
      finish(search, result->reader().entities_of(result->rows(now[i])));
    });
    return true;
  }

  template <std::size_t N>
  void search_indexes(ShardedIndex<N>& index, const Axes& axes, std::vector<Search>& searches) {
    if (!of_one_group(searches)) search_all(index, axes, nullptr, searches);
    std::erase_if(searches,
                  [&](const Search& left) { return left.done || !listener_.wants(left.view); });
    while (!searches.empty()) {
      const Group* const group = searches[0].group;
      const auto own = std::ranges::partition(
          searches, [&](const Search& search) { return search.group != group; });
      search_all(index, axes, group, own);
      searches.erase(own.begin(), own.end());
    }
  }

  /// Runs the searches on an index of `owner`'s matches, or of all entities if `owner` is null.
  template <std::size_t N>
  void search_all(ShardedIndex<N>& index, const Axes& axes, const Group* owner,
                  std::span<Search> searches) {
    index.assign(manager_.state_, axes, owner == nullptr ? Selector{} : owner->selector,
                 spheres_of(searches));
    manager_.state_.parallel_for(searches.size(), [&](std::size_t i) {
      Search& search = searches[i];
      if (!listener_.wants(search.view)) return;
      auto entities = owner == nullptr ? search_shared(index, search)
                                       : index.find(search.sphere, search.nearest);
      search.done = entities.has_value();
      if (entities) finish(search, std::move(*entities));
    });
  }

  template <std::size_t N>
  std::optional<std::vector<Entity>> search_shared(const ShardedIndex<N>& index,
                                                   const Search& search) const {
    Group& group = *search.group;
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
  const Listener& listener_;
  std::map<std::string_view, Group> groups_;
  std::vector<const Group*> scanned_;
  std::vector<std::pair<Axes, Search>> direct_;
  std::list<Searches> by_axes_;
};

void InterestManager::find(std::span<const View* const> views, const Listener& listener) {
  Planner planner(*this, listener);
  for (std::size_t index = 0; index < views.size(); ++index) planner.add(index, *views[index]);
  planner.run();
}

}  // namespace orrery::server
