#pragma once

#include <cstddef>
#include <span>

#include "orrery/type.hpp"

namespace orrery {
class World;
}

namespace orrery::host {

/// One field of one value in a world, or a part of that field, which is read in place. The view is
/// valid until the world changes, and `field` must outlive it.
class CellView {
 public:
  /// A component needs its entity, a relation its source and target, and a resource neither. Throws
  /// if the world has no such value.
  CellView(const World& world, const FieldRef& field, Entity entity = {}, Entity target = {});

  [[nodiscard]] Scalar value() const;
  /// Returns bytes that stay the same only while the value does. They include padding, so they are
  /// quicker to get than the packed value. They last until the thread's next read of any cell.
  [[nodiscard]] std::span<const std::byte> memory() const;

 private:
  const FieldRef& field_;
  const void* cell_;
};

}  // namespace orrery::host
