// The fast path for the commonest changes to one entity. It applies when the change need not be
// queued, observed or compared with the old value. A `try_` function finds or makes room for the
// value, and the typed caller stores it there. When the fast path does not apply, the function
// changes nothing and returns null, and the caller takes the general path, which has the same
// result.
#pragma once

#include <span>

#include "orrery/detail/component_access.hpp"
#include "orrery/detail/type_key.hpp"

namespace orrery::detail {

struct WorldCore;

template <class... C>
constexpr bool all_stored_by_field(Types<C...> /*components*/) {
  return sizeof...(C) != 0 && (StoredByField<C> && ...);
}

template <class T>
inline constexpr bool is_trivial_sparse =
    HasRole<T, Role::sparse_component> && std::is_trivially_copyable_v<T>;

/// A new entity's row, whose values the caller must store. `data` is null if nothing was spawned.
struct SpawnedRow {
  Entity entity;
  std::byte* data = nullptr;
  std::uint32_t capacity = 0;
  std::uint32_t row = 0;
  /// The column offset (see ChunkHeader) of each component, in the order of the keys.
  const std::uint32_t* column_offsets = nullptr;
};

[[nodiscard]] SpawnedRow try_spawn_row(WorldCore& core, std::span<const TypeKey* const> keys);
[[nodiscard]] ComponentLocation try_set_table_component(WorldCore& core, Entity entity,
                                                        const TypeKey& key);
[[nodiscard]] void* try_add_sparse_component(WorldCore& core, Entity entity, const TypeKey& key);
/// These functions fall back to the general path themselves. `remove_sparse_component` is only for
/// a component that owns no memory.
void remove_table_component(WorldCore& core, Entity entity, const TypeKey& key);
void remove_sparse_component(WorldCore& core, Entity entity, const TypeKey& key);
bool despawn_one(WorldCore& core, Entity entity);

/// Stores a component or a bundle in a new row, and advances `row.column_offsets` past the offsets
/// that it used.
template <class T>
ORRERY_DETAIL_INLINE void store_next(SpawnedRow& row, const T& value);

template <class T, class... M, auto... Pointer>
ORRERY_DETAIL_INLINE void store_members([[maybe_unused]] SpawnedRow& row,
                                        [[maybe_unused]] const T& bundle,
                                        Members<Member<M, Pointer>...> /*members*/) {
  (store_next(row, bundle.*Pointer), ...);
}

template <class T>
ORRERY_DETAIL_INLINE void store_next(SpawnedRow& row, const T& value) {
  if constexpr (HasRole<T, Role::bundle>) {
    store_members(row, value, MembersOf<T>{});
  } else {
    store({column_at(row.data, row.capacity, *row.column_offsets++), row.capacity, row.row}, value);
  }
}

}  // namespace orrery::detail
