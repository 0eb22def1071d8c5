// What the interest manager keeps while it plans the views of one capture.
#pragma once

#include <algorithm>
#include <atomic>
#include <orrery/host/compiled_query.hpp>
#include <orrery/host/indexes.hpp>
#include <set>
#include <span>
#include <vector>

#include "views/view.hpp"

namespace orrery::server {

/// The views that share a selector.
struct ViewGroup {
  /// Up to this many entities, a field's index costs a view less than its share of a sweep.
  static constexpr std::size_t max_indexed_entities = 256;

  ViewGroup(const World& world, const Selector& given) : selector(given), compiled(world, given) {}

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

/// The search for one spatial view's entities.
struct ViewSearch {
  std::size_t view;
  ViewGroup* group;
  Sphere sphere;
  std::uint32_t nearest;
  std::span<const ComponentFields> projection;
  /// An optional second search, which runs on the results of this one.
  std::shared_ptr<const std::pair<Axes, ViewSearch>> then;
  bool can_wait = false;
  bool done = false;
};
inline std::vector<Sphere> spheres_of(std::span<const ViewSearch> searches) {
  std::vector<Sphere> spheres(searches.size());
  std::ranges::transform(searches, spheres.begin(), &ViewSearch::sphere);
  return spheres;
}

inline std::vector<std::size_t> views_of(std::span<const ViewSearch> searches) {
  std::vector<std::size_t> views(searches.size());
  std::ranges::transform(searches, views.begin(), &ViewSearch::view);
  return views;
}

inline std::set<const ViewGroup*> groups_of(std::span<const ViewSearch> searches) {
  std::set<const ViewGroup*> groups;
  for (const ViewSearch& search : searches) groups.insert(search.group);
  return groups;
}

inline bool of_one_group(std::span<const ViewSearch> searches) {
  return std::ranges::all_of(
      searches, [&](const ViewSearch& search) { return search.group == searches[0].group; });
}

}  // namespace orrery::server
