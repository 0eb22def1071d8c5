#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "orrery/detail/live_nearby.hpp"
#include "orrery/select.hpp"
#include "orrery/spatial_index.hpp"

namespace orrery {

/// A SpatialIndex as a parameter. `Coordinates` is the Vec2 or Vec3 of a component, and `Narrowing`
/// are With and Without. It is built afresh before each run of the system, so it is never stale and
/// is no part of the world's state. Like a Select, it counts as reading the component. In a
/// handler it sees every change so far, and visits neighbours in the order of their ids.
///
///   each([](const Position& position, Nearby<&Position::at, With<Prey>> prey) {
///     if (auto found = prey.nearest(position.at, 50)) {}
///   });
template <auto Coordinates, class... Narrowing>
class Nearby {
 public:
  using Vec = detail::MemberOf<Coordinates>;

  explicit Nearby(const SpatialIndex<Vec>& index, detail::LiveNearby<Vec>* live = nullptr)
      : index_(&index), live_(live) {}

  // These act as the calls of SpatialIndex do.

  template <class Visit>
  void each_within(Vec center, float radius, Visit visit) const {
    all_within(center, radius, [&](const Neighbor<Vec>& neighbor) {
      visit(neighbor);
      return true;
    });
  }
  template <class Test>
  bool all_within(Vec center, float radius, Test test) const {
    if (live_ != nullptr) return live_->all_within(center, radius, std::ref(test));
    return index_->all_within(center, radius, std::move(test));
  }
  template <std::predicate<const Neighbor<Vec>&> Accept = bool(*)(const Neighbor<Vec>&)>
  [[nodiscard]] std::optional<Neighbor<Vec>> nearest(Vec center, float radius,
                                                     Accept accept = accept_all) const {
    Neighbor<Vec> found;
    if (nearest(center, radius, {&found, 1}, std::move(accept)).empty()) return std::nullopt;
    return found;
  }
  template <std::predicate<const Neighbor<Vec>&> Accept = bool(*)(const Neighbor<Vec>&)>
  [[nodiscard]] std::span<Neighbor<Vec>> nearest(Vec center, float radius,
                                                 std::span<Neighbor<Vec>> out,
                                                 Accept accept = accept_all) const {
    if (live_ != nullptr) return out.first(live_->nearest(center, radius, out, std::ref(accept)));
    return index_->nearest(center, radius, out, std::move(accept));
  }

 private:
  static bool accept_all(const Neighbor<Vec>& /*neighbor*/) { return true; }

  const SpatialIndex<Vec>* index_;
  /// Is set in a handler, and then takes the place of `index_`.
  detail::LiveNearby<Vec>* live_;
};

namespace detail {

/// Builds the index for a Nearby, whatever its filters.
template <auto Coordinates>
class NearbyParam : public SelectParam {
  using Owner = OwnerOf<Coordinates>;
  using Index = SpatialIndex<MemberOf<Coordinates>>;

 public:
  static constexpr unsigned call_sites = in_system | in_handler;

  // A handler's first parameter has made its signature exclusive.
  NearbyParam(Signature& signature, void (*narrow)(Signature&))
      : SelectParam(signature, Select<const Owner>::Bound::infos, narrow) {
    if (signature.exclusive) live_.emplace(*signature.world, member_key<Coordinates>, narrow);
  }

  void prepare(const IterContext& iter, std::size_t jobs) {
    if (jobs == 0) return;
    SelectParam::prepare(iter, jobs);
    points_.clear();
    Select<const Owner>(*this, *iter.scratch).each([this](Entity entity, const Owner& owner) {
      // A temporary Point would be written in parts and read whole, which stalls the processor.
      auto& point = points_.emplace_back();
      point.entity = entity;
      point.position = owner.*Coordinates;
    });
    index_.assign(points_);
  }
  void finish() {
    if (live_) live_->finish();
  }
  [[nodiscard]] const Index& index() const { return index_; }
  [[nodiscard]] auto* live() { return live_ ? &*live_ : nullptr; }

 private:
  std::vector<typename Index::Point> points_;
  Index index_;
  std::optional<LiveNearby<MemberOf<Coordinates>>> live_;
};

template <auto Coordinates, class... Narrowing>
struct Param<Nearby<Coordinates, Narrowing...>> : NearbyParam<Coordinates> {
  static_assert(std::is_same_v<typename Select<Narrowing...>::Bound, Select<>::Bound>,
                "narrow a Nearby by With and Without");

  explicit Param(Signature& signature)
      : NearbyParam<Coordinates>(signature, add_select_filters<Narrowing...>) {}

  [[nodiscard]] auto argument(const IterContext& /*iter*/) {
    return Nearby<Coordinates, Narrowing...>(this->index(), this->live());
  }
};

}  // namespace detail
}  // namespace orrery
