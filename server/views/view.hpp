#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "state/catalog.hpp"
#include "views/capture.hpp"

namespace orrery::server {

/// A circle or a sphere. Unused axes are zero.
struct Sphere {
  std::array<double, 3> center{};
  double radius = 0;
  /// If set, the half-extents of a box around the centre, outside which nothing can match.
  std::optional<std::array<double, 3>> box;

  [[nodiscard]] double reach(std::size_t axis) const { return box ? (*box)[axis] : radius; }
  [[nodiscard]] double squared_distance_to(const std::array<double, 3>& at) const {
    const std::array gap{at[0] - center[0], at[1] - center[1], at[2] - center[2]};
    return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
  }
  [[nodiscard]] bool holds(const std::array<double, 3>& at) const {
    return squared_distance_to(at) <= radius * radius;
  }
};

inline bool is_finite(const std::array<double, 3>& at) {
  return std::isfinite(at[0]) && std::isfinite(at[1]) && std::isfinite(at[2]);
}

/// The part of space that a view covers.
struct Region {
  std::vector<FieldRef> axes;
  Sphere sphere;
  /// If set, this entity's position replaces the sphere's centre.
  Entity follow;
  /// Keeps only this many of the nearest entities, or all of them if it is 0.
  std::uint32_t nearest = 0;
  /// A radius that will probably hold the `nearest`, going by the last frame. It only saves work,
  /// and any thread may use it through the functions below, so an open view is never copied.
  mutable double guess = std::numeric_limits<double>::infinity();

  [[nodiscard]] double likely_radius() const {
    return std::min(sphere.radius, std::atomic_ref(guess).load(std::memory_order_relaxed));
  }
  void set_likely_radius(double radius) const {
    std::atomic_ref(guess).store(radius, std::memory_order_relaxed);
  }
  /// Notes that `found` entities lay within `radius`. The next guess leaves room for chance.
  void learn(double radius, std::size_t found) const {
    if (nearest == 0) return;
    const double growth = (1.4 * nearest + 16) / static_cast<double>(found + 1);
    set_likely_radius(radius * (axes.size() < 3 ? std::sqrt(growth) : std::cbrt(growth)));
  }
};

/// The part of the world that a Watch client replicates.
struct View {
  QueryRead read;
  std::vector<ComponentFields> resources;
  /// Views whose selectors were encoded identically have the same key, and share work.
  std::string selector_key;
  std::optional<Region> region;
  /// Decodes the view again, against a migrated world's types. Throws if it no longer fits them.
  std::function<View(const Catalog&, const Limits&)> renew;
};

/// One request on a Watch stream.
struct ViewChanges {
  struct Set {
    std::uint32_t id;
    /// Null if the view is invalid, in which case `error` says why.
    std::shared_ptr<const View> view;
    std::string error;
  };

  std::vector<std::uint32_t> remove;
  std::vector<Set> set;
  /// 0 leaves the stream's period unchanged.
  std::uint32_t every_ticks = 0;
};

/// The most views that one request may name, and the most errors that may wait for a client.
constexpr std::size_t max_view_changes = 65'536;

}  // namespace orrery::server
