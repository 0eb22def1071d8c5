#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "state/catalog.hpp"
#include "views/capture.hpp"

namespace orrery::server {

/// A circle or a sphere. Axes that it does not have are 0.
struct Sphere {
  std::array<double, 3> center{};
  double radius = 0;
  /// If set, nothing is wanted that is further than this from the centre along an axis.
  std::optional<std::array<double, 3>> box;

  [[nodiscard]] double reach(std::size_t axis) const { return box ? (*box)[axis] : radius; }
  [[nodiscard]] double squared_distance_to(const std::array<double, 3>& at) const {
    const std::array gap{at[0] - center[0], at[1] - center[1], at[2] - center[2]};
    return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
  }
};

inline bool is_finite(const std::array<double, 3>& at) {
  return std::isfinite(at[0]) && std::isfinite(at[1]) && std::isfinite(at[2]);
}

struct Region {
  std::vector<FieldRef> axes;
  Sphere sphere;
  /// If it is somebody, its position replaces the sphere's centre.
  Entity follow;
  /// 0 means all.
  std::uint32_t nearest = 0;
};

/// What a client wants to hold a copy of.
struct View {
  QueryRead read;
  /// The same for views whose selectors were written alike.
  std::string selector_key;
  std::optional<Region> region;
  /// Decodes it again, for the types of a migrated world. Throws if it no longer fits them.
  std::function<View(const Catalog&, const Limits&)> renew;
};

/// One request on a Watch stream.
struct ViewChanges {
  struct Set {
    std::uint32_t id;
    /// Null if it is invalid, for `error`.
    std::shared_ptr<const View> view;
    std::string error;
  };

  std::vector<std::uint32_t> remove;
  std::vector<Set> set;
  /// 0 keeps the stream's.
  std::uint32_t every_ticks = 0;
};

/// The most views that one request may name, and the most errors that may wait for a client.
constexpr std::size_t max_view_changes = 65'536;

}  // namespace orrery::server
