#pragma once

#include <span>
#include <vector>

#include "orrery/patch.hpp"
#include "orrery/selector.hpp"

namespace orrery {
class World;
}

namespace orrery::host {

struct IndexInfo {
  FieldRef field;
  bool unique = false;
};

[[nodiscard]] std::vector<IndexInfo> list_indexes(const World& world);

/// Whether an index narrows the selector down to at most `most` entities, so that World::select
/// tests only those.
[[nodiscard]] bool is_narrowed_by_index(const World& world, const Selector& selector,
                                        std::size_t most);

/// Throws if a unique index would refuse World::set_many of the patch, so that a write of several
/// steps can fail before its first. `removed_first` says that the entities will lack the component.
void require_unique(const World& world, std::span<const Entity> entities, const Patch& patch,
                    bool removed_first);

}  // namespace orrery::host
