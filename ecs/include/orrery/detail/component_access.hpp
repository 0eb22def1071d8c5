// The functions through which the typed templates read and write components in storage.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "orrery/detail/chunk_header.hpp"
#include "orrery/detail/description.hpp"
#include "orrery/detail/entity_locator.hpp"
#include "orrery/detail/table_layout.hpp"
#include "orrery/type.hpp"

namespace orrery::detail {

class ChangeTicks;

/// Returns one component's change ticks in a chunk, or null if no query tracks changes to the type.
[[nodiscard]] ChangeTicks* change_ticks_of(const ChunkHeader& chunk, const Type& type) noexcept;
void mark_row_changed(ChangeTicks& ticks, std::size_t row, std::uint32_t now) noexcept;
[[nodiscard]] bool entity_has(const Storage& storage, const Type& type, Entity entity) noexcept;
[[nodiscard]] void* find_sparse(const Storage& storage, const Type& type, Entity entity) noexcept;
[[nodiscard]] void* resource_record(const Storage& storage, const Type& type) noexcept;
/// Updates the change tick of a sparse component that was written in place, if its value differs
/// from `before`.
void mark_sparse_if_changed(Storage& storage, const Type& type, void* record,
                            const void* before) noexcept;
/// Replaces a component's value, and throws if the entity lacks it.
void overwrite(Storage& storage, const Type& type, Entity entity, const void* record);
/// Whether no checksum, change filter, index or search for placeholders needs to hear of the
/// running system's writes to a table component.
[[nodiscard]] bool writes_go_unnoticed(const Storage& storage, const Type& type) noexcept;
/// Throws the error for a missing component, which says whether the entity is dead or only lacks
/// the type.
[[noreturn]] void throw_missing(const Storage& storage, const Type& type, Entity entity);

/// The type that a column stores for a field of type L. Bools are stored as bytes, since a loop
/// that loads a bool is not vectorised.
template <class L>
using ColumnValue =
    std::conditional_t<std::is_same_v<ScalarOf<L>, bool>, std::uint8_t, ScalarOf<L>>;

template <class L>
ORRERY_DETAIL_INLINE bool same_bits(L a, L b) {
  if constexpr (std::is_floating_point_v<L>) {
    using Bits = std::conditional_t<sizeof(L) == 4, std::uint32_t, std::uint64_t>;
    return __builtin_bit_cast(Bits, a) == __builtin_bit_cast(Bits, b);
  } else {
    return a == b;
  }
}

/// Returns the address of an entity's component, or null.
template <class T>
[[nodiscard]] ORRERY_DETAIL_INLINE const T* find_record(const EntityLocator& locator,
                                                        const Type& type, Entity entity) {
  static_assert(Addressable<T>,
                "only a component that is sparse or stored whole has an address; use get");
  if constexpr (StoredWhole<T>) {
    const ComponentLocation found = locator.locate(entity, type.id());
    if (found.columns == nullptr) return nullptr;
    const T* const record = reinterpret_cast<const T*>(found.columns) + found.row;
    // The address is never null here, so the compiler may drop the caller's test for null.
    if (record == nullptr) __builtin_unreachable();
    return record;
  } else {
    return static_cast<const T*>(find_sparse(*locator.storage, type, entity));
  }
}

/// A leaf visitor that reads each field of a component from its column.
struct ReadLeaf {
  ComponentLocation location;

  template <class L>
  ORRERY_DETAIL_INLINE void operator()(L& leaf) {
    leaf = static_cast<L>(reinterpret_cast<const ColumnValue<L>*>(location.columns)[location.row]);
    location.columns = column_at(location.columns, location.capacity, sizeof(L));
  }
};

template <class T>
[[nodiscard]] ORRERY_DETAIL_INLINE T gather(ComponentLocation location) {
  ReadLeaf read_leaf{location};
  T value{};
  Leaves<T>::visit(read_leaf, value);
  return value;
}

/// A leaf visitor that writes each field of a component to its column.
struct WriteLeaf {
  ComponentLocation location;

  template <class L>
  ORRERY_DETAIL_INLINE void operator()(const L& leaf) {
    reinterpret_cast<ColumnValue<L>*>(location.columns)[location.row] =
        static_cast<ColumnValue<L>>(leaf);
    location.columns = column_at(location.columns, location.capacity, sizeof(L));
  }
};

template <class T>
ORRERY_DETAIL_INLINE void store(ComponentLocation location, const T& value) {
  WriteLeaf write_leaf{location};
  Leaves<T>::visit(write_leaf, value);
}

template <class T>
[[nodiscard]] ORRERY_DETAIL_INLINE std::optional<T> try_read(const EntityLocator& locator,
                                                             const Type& type, Entity entity) {
  static_assert(Component<T>, "only a component can be read from an entity");
  if constexpr (Addressable<T>) {
    const T* const record = find_record<T>(locator, type, entity);
    if (record == nullptr) return std::nullopt;
    return copy_of(*record);
  } else {
    const ComponentLocation found = locator.locate(entity, type.id());
    if (found.columns == nullptr) return std::nullopt;
    return gather<T>(found);
  }
}

template <class T>
[[nodiscard]] ORRERY_DETAIL_INLINE T read(const EntityLocator& locator, const Type& type,
                                          Entity entity) {
  static_assert(Component<T>, "only a component can be read from an entity");
  if constexpr (Addressable<T>) {
    const T* const record = find_record<T>(locator, type, entity);
    if (record == nullptr) throw_missing(*locator.storage, type, entity);
    return copy_of(*record);
  } else {
    const ComponentLocation found = locator.locate(entity, type.id());
    if (found.columns == nullptr) throw_missing(*locator.storage, type, entity);
    return gather<T>(found);
  }
}

}  // namespace orrery::detail
