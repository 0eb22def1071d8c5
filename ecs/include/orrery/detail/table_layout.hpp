// Chooses how a table component is stored: a column for each field, or whole.
#pragma once

#include <cstddef>
#include <type_traits>

#include "orrery/detail/storable.hpp"

namespace orrery::detail {

/// A type's arrays are spelled out, a field for each scalar, while it has at most this many fields.
inline constexpr std::size_t max_flattened_fields = 1024;
/// With more scalars than this in arrays, gathering a row from columns costs more than it saves.
inline constexpr std::size_t max_small_array_scalars = 8;
inline constexpr std::size_t column_alignment = 64;

/// Counts the leaves of a type.
struct Census {
  std::size_t leaves = 0;
  std::size_t in_arrays = 0;
  /// Whether any part is a string, bytes or a container.
  bool varies = false;

  friend constexpr Census operator+(Census a, Census b) {
    return {a.leaves + b.leaves, a.in_arrays + b.in_arrays, a.varies || b.varies};
  }
};

template <class T>
constexpr Census take_census();

template <class T>
inline constexpr Census census_of = take_census<T>();

template <class... M, auto... Pointer>
constexpr Census census_of_members(Members<Member<M, Pointer>...> /*members*/) {
  return (Census{} + ... + census_of<std::remove_cv_t<M>>);
}

template <class T>
constexpr Census take_census() {
  if constexpr (Described<T>) {
    return census_of_members(MembersOf<T>{});
  } else if constexpr (array_size<T> != 0) {
    constexpr Census element = census_of<ElementOf<T>>;
    return {element.leaves * array_size<T>, element.leaves * array_size<T>, element.varies};
  } else {
    return {1, 0, OwnsMemory<T> || IsContainer<T>};
  }
}

/// Whether a type is only a bounded number of plain scalars. It can then have a column for each,
/// and a copy of it is cheap enough to undo a row's writes with.
template <class T>
inline constexpr bool is_plain = std::is_trivially_copyable_v<T> && !census_of<T>.varies &&
                                 census_of<T>.leaves <= max_flattened_fields;

template <class T>
constexpr bool choose_whole() {
  if constexpr (!HasRole<T, Role::component>) {
    return false;
  } else if constexpr (!Storable<T>) {
    return true;
  } else if constexpr (requires { orrery_stored_whole(Tag<T>{}); }) {
    static_assert(orrery_stored_whole(Tag<T>{}) || is_plain<T>,
                  "only a component of at most 1,024 numbers, enums and entities can be stored by "
                  "field; remove ORRERY_STORED_BY_FIELD");
    return orrery_stored_whole(Tag<T>{}) || !is_plain<T>;
  } else {
    return !is_plain<T> ||
           (census_of<T>.in_arrays > max_small_array_scalars && alignof(T) <= column_alignment);
  }
}

template <class T>
concept StoredWhole = choose_whole<T>();
template <class T>
concept StoredByField = HasRole<T, Role::component> && !StoredWhole<T>;
/// A component whose values are structs in memory, which a reference can point to.
template <class T>
concept Addressable = Component<T> && !StoredByField<T>;

}  // namespace orrery::detail
