// What typed code needs of storage: the shape of a chunk, and moving a row to and from a struct.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "orrery/detail/locator.hpp"
#include "orrery/detail/shape.hpp"
#include "orrery/type.hpp"

namespace orrery::detail {

/// A chunk holds `capacity` values of each field in turn, starting with the entity handles, so a
/// column starts at `capacity` times the bytes that a row has before it.
struct Block {
  std::byte* data = nullptr;
  std::uint32_t capacity = 0;
  std::uint32_t size = 0;
  /// By type id, the bytes that a row has before that component; 0 if it has no such component.
  const std::uint32_t* prefixes = nullptr;
  std::uint32_t prefix_count = 0;

  [[nodiscard]] Entity* entities() const { return reinterpret_cast<Entity*>(data); }

  /// The component's first column, or null.
  [[nodiscard]] std::byte* columns(const Type& type) const {
    if (type.id() >= prefix_count || prefixes[type.id()] == 0) return nullptr;
    return data + std::size_t{capacity} * prefixes[type.id()];
  }
};

/// Where to note that a chunk's rows changed. `rows` is null if nobody tracks the type.
struct Marks {
  std::uint32_t* rows = nullptr;
  std::uint32_t* newest = nullptr;
  const std::uint32_t* now = nullptr;
};

[[nodiscard]] Marks marks_of(const Storage& storage, const Block& block, const Type& type) noexcept;
[[nodiscard]] bool holds(const Storage& storage, const Type& type, Entity entity) noexcept;
[[nodiscard]] void* find_sparse(const Storage& storage, const Type& type, Entity entity) noexcept;
[[nodiscard]] void* resource_record(const Storage& storage, const Type& type) noexcept;
/// Marks a sparse component that was written in place, if it differs from `before`.
void mark_sparse(Storage& storage, const Type& type, void* record, const void* before) noexcept;
/// Replaces a component's value, and throws if the entity lacks it.
void overwrite(Storage& storage, const Type& type, Entity entity, const void* record);
/// Says whether the entity is dead or lacks the type.
[[noreturn]] void throw_missing(const Storage& storage, const Type& type, Entity entity);

/// What a column holds for a leaf. Bools are bytes, since a loop that loads a bool is not
/// vectorised.
template <class L>
using Stored = std::conditional_t<std::is_same_v<ScalarOf<L>, bool>, std::uint8_t, ScalarOf<L>>;

template <class L>
[[gnu::always_inline]] inline bool same_bits(L a, L b) {
  if constexpr (std::is_floating_point_v<L>) {
    using Bits = std::conditional_t<sizeof(L) == 4, std::uint32_t, std::uint64_t>;
    return __builtin_bit_cast(Bits, a) == __builtin_bit_cast(Bits, b);
  } else {
    return a == b;
  }
}

template <class T>
[[nodiscard, gnu::always_inline]] inline std::optional<T> try_read(const Locator& locator,
                                                                   const Type& type,
                                                                   Entity entity) {
  static_assert(Component<T>, "only a component can be read from an entity");
  if constexpr (Is<T, Role::sparse_component>) {
    const void* record = find_sparse(*locator.storage, type, entity);
    return record == nullptr ? std::nullopt : std::optional(*static_cast<const T*>(record));
  } else {
    const Place place = locator.locate(entity);
    const std::byte* first = place.block == nullptr ? nullptr : place.block->columns(type);
    if (first == nullptr) return std::nullopt;
    T value{};
    auto load = [&]<class L>(Extent before, L& leaf) {
      const std::byte* column = first + place.block->capacity * before.bytes;
      leaf = static_cast<L>(reinterpret_cast<const Stored<L>*>(column)[place.row]);
    };
    visit_leaves<Extent{}>(load, value);
    return value;
  }
}

template <class T>
[[nodiscard, gnu::always_inline]] inline T read(const Locator& locator, const Type& type,
                                                Entity entity) {
  std::optional<T> value = try_read<T>(locator, type, entity);
  if (!value) throw_missing(*locator.storage, type, entity);
  return *std::move(value);
}

}  // namespace orrery::detail
