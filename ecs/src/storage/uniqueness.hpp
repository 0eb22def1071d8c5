// Refuses what would give two entities one value of a field that has a unique index. Any number of
// entities may have a null handle or a NaN.
#pragma once

#include <cstddef>
#include <span>

#include "storage/storage.hpp"

namespace orrery::detail {

/// A write that has yet to apply. Entity i gets row i of `refs`.
struct PlannedWrite {
  std::span<const Entity> entities;
  std::span<const ComponentRef> refs;
  /// Whether the entities are about to be spawned. Their handles are then not read.
  bool spawns = false;
  /// Whether the entities will have lost the components first.
  bool from_defaults = false;
};

/// The write is judged by its result, so a batch may swap two values.
void require_unique(const Storage& storage, const PlannedWrite& write);
void require_no_duplicates(const Storage& storage, const OrderedIndex& index);
/// Keeps the unique values of a component that is in transit from all other entities, or frees
/// them.
void set_keys_held(Storage& storage, const Value& component, bool held);

}  // namespace orrery::detail
