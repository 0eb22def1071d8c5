#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "orrery/reductions.hpp"
#include "orrery/select.hpp"
#include "orrery/spatial_index.hpp"

namespace orrery {

/// A SpatialIndex as a parameter. `Coordinates` is the Vec2 or Vec3 of a component, and `Narrowing`
/// are With and Without. It is built afresh before each run of the system, so it is never stale and
/// is no part of the world's state. Like a Select, it counts as reading the component.
///
///   each([](const Position& position, Nearby<&Position::at, With<Prey>> prey) {
///     if (auto found = prey.nearest(position.at, 50)) {}
///   });
template <auto Coordinates, class... Narrowing>
class Nearby {
 public:
  using Vec = detail::MemberOf<Coordinates>;

  explicit Nearby(const SpatialIndex<Vec>& index) : index_(&index) {}

  template <class Visit>
  void each_within(Vec center, float radius, Visit visit) const {
    index_->each_within(center, radius, std::move(visit));
  }
  template <class Test>
  bool all_within(Vec center, float radius, Test test) const {
    return index_->all_within(center, radius, std::move(test));
  }
  /// Takes an output span, a predicate, or both, as SpatialIndex::nearest does.
  template <class... More>
  [[nodiscard]] auto nearest(Vec center, float radius, More&&... more) const {
    return index_->nearest(center, radius, std::forward<More>(more)...);
  }

 private:
  const SpatialIndex<Vec>* index_;
};

namespace detail {

/// Builds the index for a Nearby, whatever its filters.
template <auto Coordinates>
class NearbyParam : public SelectParam {
  using Owner = OwnerOf<Coordinates>;
  using Index = SpatialIndex<MemberOf<Coordinates>>;

 public:
  NearbyParam(Signature& signature, void (*narrow)(Signature&))
      : SelectParam(signature, Select<const Owner>::Bound::infos, narrow) {}

  void prepare(const IterContext& iter, std::size_t jobs) {
    if (jobs == 0) return;
    SelectParam::prepare(iter, jobs);
    points_.clear();
    Select<const Owner>(*this, *iter.scratch).each([this](Entity entity, const Owner& owner) {
      points_.push_back({entity, owner.*Coordinates});
    });
    index_.assign(points_);
  }
  [[nodiscard]] const Index& index() const { return index_; }

 private:
  std::vector<typename Index::Point> points_;
  Index index_;
};

template <auto Coordinates, class... Narrowing>
struct Param<Nearby<Coordinates, Narrowing...>> : NearbyParam<Coordinates> {
  static_assert(std::is_same_v<typename Select<Narrowing...>::Bound, Select<>::Bound>,
                "narrow a Nearby by With and Without");

  explicit Param(Signature& signature)
      : NearbyParam<Coordinates>(signature, add_select_filters<Narrowing...>) {}

  [[nodiscard]] auto argument(const IterContext& /*iter*/) const {
    return Nearby<Coordinates, Narrowing...>(this->index());
  }
};

}  // namespace detail
}  // namespace orrery
