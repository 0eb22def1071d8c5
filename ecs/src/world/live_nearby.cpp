#include "orrery/detail/live_nearby.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "query/matcher.hpp"
#include "toolkit/vector_axes.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {

/// A spatial index is built at the tick's first search. Entities that change after that are hidden
/// in it and searched one by one, until that has cost as much as building it again. When it was
/// built shows only in the order of the calls to `accept`.
template <class Vec>
class LiveNearby<Vec>::State {
 public:
  State(WorldCore& core, FieldRef first_axis, const Terms& terms)
      : core_(core), first_axis_(std::move(first_axis)), matcher_(core.storage, terms) {
    for (const auto* listed : {&terms.selector.all_of, &terms.selector.none_of}) {
      for (const Term& term : *listed) {
        watched_.push_back(&require_kind(*term.type, is_component(*term.type),
                                         "a component, which is all that a handler's Nearby can "
                                         "filter by; test the relation in a predicate"));
      }
    }
  }

  std::vector<Neighbor<Vec>> within(Vec center, float radius) {
    catch_up();
    std::vector<Neighbor<Vec>> found = changed_within(center, radius);
    index_->each_within(center, radius, [&](const Neighbor<Vec>& neighbor) {
      if (!changed_.contains(neighbor.entity)) found.push_back(neighbor);
    });
    std::ranges::sort(found, {}, &Neighbor<Vec>::entity);
    return found;
  }

  std::size_t nearest(Vec center, float radius, std::span<Neighbor<Vec>> out,
                      const Accept& accept) {
    catch_up();
    // The pointer is copied, since `accept` may search too, and so rebuild the index.
    const std::shared_ptr<const SpatialIndex<Vec>> index = index_;
    std::vector<Neighbor<Vec>> found = changed_within(center, radius);
    std::vector<Entity> hidden;
    hidden.reserve(changed_.size());
    for (const auto& [entity, position] : changed_) hidden.push_back(entity);
    std::erase_if(found, std::not_fn(std::cref(accept)));
    const auto unchanged = index->nearest(center, radius, out, [&](const Neighbor<Vec>& neighbor) {
      return !std::ranges::binary_search(hidden, neighbor.entity) && accept(neighbor);
    });
    found.insert(found.end(), unchanged.begin(), unchanged.end());
    std::ranges::sort(found, {}, [](const Neighbor<Vec>& neighbor) {
      return std::pair(neighbor.distance_squared, neighbor.entity);
    });
    found.resize(std::min(found.size(), out.size()));
    std::ranges::copy(found, out.begin());
    return found.size();
  }

  void finish() {
    if (!std::exchange(following_, false)) return;
    for (const Type* type : watched_) core_.storage.indexes.unwatch(*type);
  }

 private:
  /// Building the index costs about as much for each point as looking at this many changed ones.
  static constexpr std::size_t build_cost = 8;

  [[nodiscard]] Vec position_at(Entity entity) const {
    const Type& type = *first_axis_.type;
    std::array<float, sizeof(Vec) / sizeof(float)> axes;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const FieldLayout& field = type.layout().fields()[first_axis_.index + axis];
      axes[axis] = load<float>(core_.storage.cell(entity, type, field));
    }
    return std::bit_cast<Vec>(axes);
  }

  void build() {
    matcher_.refresh();
    points_.clear();
    for (const Entity entity : matcher_.list(core_.scratch, Matcher::Evaluation::batched)) {
      points_.push_back({entity, position_at(entity)});
    }
    if (index_.use_count() != 1) index_ = std::make_shared<SpatialIndex<Vec>>();
    index_->assign(points_);
    changed_.clear();
    touches_seen_ = core_.storage.indexes.touched().size();
    work_ = 0;
  }

  void catch_up() {
    if (!std::exchange(following_, true)) {
      for (const Type* type : watched_) core_.storage.indexes.watch(*type);
      return build();
    }
    const std::span<const Entity> touched = core_.storage.indexes.touched();
    work_ += changed_.size() + touched.size() - touches_seen_;
    if (work_ > build_cost * (index_->size() + 64)) return build();
    for (const Entity entity : touched.subspan(std::exchange(touches_seen_, touched.size()))) {
      const bool matches = matcher_.matches(entity, core_.scratch);
      changed_[entity] = matches ? std::optional(position_at(entity)) : std::nullopt;
    }
  }

  [[nodiscard]] std::vector<Neighbor<Vec>> changed_within(Vec center, float radius) const {
    std::vector<Neighbor<Vec>> found;
    if (!finite(center) || !(radius >= 0)) return found;
    for (const auto& [entity, position] : changed_) {
      if (!position || !finite(*position)) continue;
      const float squared = distance_squared(*position, center);
      if (squared <= radius * radius) found.push_back({entity, *position, squared});
    }
    return found;
  }

  WorldCore& core_;
  FieldRef first_axis_;
  Matcher matcher_;
  std::vector<const Type*> watched_;
  bool following_ = false;
  std::vector<typename SpatialIndex<Vec>::Point> points_;
  std::shared_ptr<SpatialIndex<Vec>> index_;
  /// The position of each entity that has changed since the build, if it still matches.
  std::map<Entity, std::optional<Vec>> changed_;
  std::size_t touches_seen_ = 0;
  std::size_t work_ = 0;
};

template <class Vec>
LiveNearby<Vec>::LiveNearby(World& world, const MemberKey& coordinates,
                            void (*narrow)(Signature&)) {
  WorldCore& core = WorldCore::of(world);
  const FieldRef first_axis = core.resolve(coordinates);
  Signature filters(world);
  filters.use_row(*first_axis.type, false);
  narrow(filters);
  state_ = std::make_unique<State>(core, first_axis, filters.terms);
}

template <class Vec>
LiveNearby<Vec>::~LiveNearby() = default;

template <class Vec>
bool LiveNearby<Vec>::all_within(Vec center, float radius, const Accept& test) {
  return std::ranges::all_of(state_->within(center, radius), std::cref(test));
}

template <class Vec>
std::size_t LiveNearby<Vec>::nearest(Vec center, float radius, std::span<Neighbor<Vec>> out,
                                     const Accept& accept) {
  return state_->nearest(center, radius, out, accept);
}

template <class Vec>
void LiveNearby<Vec>::finish() {
  state_->finish();
}

template class LiveNearby<Vec2>;
template class LiveNearby<Vec3>;

}  // namespace orrery::detail
