#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "orrery/detail/member_pointer.hpp"
#include "orrery/detail/signature.hpp"
#include "orrery/spatial_index.hpp"

namespace orrery::detail {

/// What a handler's Nearby searches. It sees every change so far, those of the open transaction
/// too.
template <class Vec>
class LiveNearby {
 public:
  using Accept = std::function<bool(const Neighbor<Vec>&)>;

  /// `narrow` adds the filters that an entity must pass.
  LiveNearby(World& world, const MemberKey& coordinates, void (*narrow)(Signature&));
  LiveNearby(const LiveNearby&) = delete;
  LiveNearby& operator=(const LiveNearby&) = delete;
  ~LiveNearby();

  /// The neighbours are found first, so `test` may change the world.
  bool all_within(Vec center, float radius, const Accept& test);
  /// Returns how much of `out` it filled.
  [[nodiscard]] std::size_t nearest(Vec center, float radius, std::span<Neighbor<Vec>> out,
                                    const Accept& accept);
  /// Stops following changes, as the tick's handlers end.
  void finish();

 private:
  class State;

  std::unique_ptr<State> state_;
};

extern template class LiveNearby<Vec2>;
extern template class LiveNearby<Vec3>;

}  // namespace orrery::detail
