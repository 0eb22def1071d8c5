#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "views/coordinates.hpp"
#include "views/view.hpp"
#include "views/windows.hpp"

namespace orrery::server {

/// The positions of a few rows, which are evenly spaced among all that have the axes.
class PositionSample {
 public:
  PositionSample(const World& world, std::span<const FieldRef> axes) {
    const host::CompiledQuery placed(world, with_axes({}, axes));
    const std::size_t step = placed.rows() / size + 1;
    std::vector<Entity> entities;
    std::size_t row = 0;
    for (const host::ChunkView& chunk : placed.chunks()) {
      for (; row < chunk.size(); row += step) {
        if (placed.matches(chunk, row)) entities.push_back(chunk.entities()[row]);
      }
      row -= chunk.size();
    }
    count_ = entities.size();
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      Coordinates(world, entities, axes[axis]).with([&](auto at) {
        for (std::size_t i = 0; i < count_; ++i) at_[axis][i] = at(i);
      });
    }
  }

  /// Whether the sphere seems to hold a twentieth of the rows or more.
  [[nodiscard]] bool is_broad(const Sphere& sphere) const {
    std::size_t inside = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      inside += sphere.holds({at_[0][i], at_[1][i], at_[2][i]}) ? 1 : 0;
    }
    return inside >= size / 20;
  }

 private:
  static constexpr std::size_t size = 128;

  std::size_t count_ = 0;
  std::array<std::array<double, size>, 3> at_{};
};

}  // namespace orrery::server
