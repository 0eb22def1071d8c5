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

template <auto Coordinates, class... Narrowing>
struct detail::Param<Nearby<Coordinates, Narrowing...>> : ParamBase {
  using Owner = OwnerOf<Coordinates>;
  using Index = SpatialIndex<MemberOf<Coordinates>>;
  static constexpr unsigned call_sites = in_system;

  explicit Param(Signature& signature) : select(signature) {}

  void prepare(const IterContext& iter, std::size_t jobs) {
    if (jobs == 0) return;
    select.prepare(iter, jobs);
    points.clear();
    select.argument(iter).each([this](Entity entity, const Owner& owner) {
      points.push_back({entity, owner.*Coordinates});
    });
    index.assign(points);
  }
  [[nodiscard]] auto argument(const IterContext& /*iter*/) const {
    return Nearby<Coordinates, Narrowing...>(index);
  }

  Param<Select<const Owner, Narrowing...>> select;
  std::vector<typename Index::Point> points;
  Index index;
};

}  // namespace orrery
