// A type that a client defined holds its compound fields packed. Where their parts differ in size,
// a part is found only by a walk from the start, so the paths into one field share one walk.
#pragma once

#include <map>
#include <orrery/type.hpp>
#include <span>
#include <vector>

namespace orrery {
class World;
}

namespace orrery::server {

/// Whether the field is a path whose cost can grow with the whole value that it leads into.
[[nodiscard]] bool needs_walk(const FieldRef& field);

/// Reads those of some fields of a row that share a walk. The fields must outlive the reader.
class PartReader {
 public:
  explicit PartReader(std::span<const FieldRef> fields);

  [[nodiscard]] bool empty() const { return walks_.empty(); }
  /// Returns their values, by index in `fields`. The entities are as for a CellView.
  [[nodiscard]] std::map<std::size_t, Scalar> read(const World& world, Entity entity,
                                                   Entity target) const;

 private:
  struct Walk {
    FieldRef whole;
    /// In the order that the parts have in a value.
    std::vector<const FieldRef*> parts{};
  };

  std::span<const FieldRef> fields_;
  std::vector<Walk> walks_;
};

}  // namespace orrery::server
