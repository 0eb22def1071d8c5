// What the shortcuts found last time. Each of them is a short chain of loads that wait for each
// other, so its time goes by the length of that chain. A cache that is indexed by a key's address
// starts the chain near its end, and leaves the check to a branch that the CPU predicts.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "orrery/detail/type_key.hpp"
#include "storage/archetype.hpp"
#include "storage/sparse_store.hpp"

namespace orrery::detail {

class FastPathCache {
 public:
  /// A list of components that has been spawned.
  struct SpawnEntry {
    const TypeKey* const* address = nullptr;
    Archetype* archetype = nullptr;
    std::vector<std::uint32_t> column_offsets;
    std::vector<ComponentRef> refs;
  };

  /// The last way by which a table component was gained, or lost.
  struct CachedEdge {
    Archetype* from = nullptr;
    Archetype* to = nullptr;
    const ArchetypeEdge* edge = nullptr;
  };

  struct ComponentEntry {
    const void* address = nullptr;
    const Type* type = nullptr;
    SparseStore* store = nullptr;
    CachedEdge add_edge;
    CachedEdge remove_edge;
  };

  [[nodiscard]] SpawnEntry& spawn_entry(const TypeKey* const* address) {
    return spawn_entries_[index_of(address, 8)];
  }
  [[nodiscard]] ComponentEntry& component_entry(const TypeKey* address) {
    return component_entries_[index_of(address, sizeof(TypeKey))];
  }

 private:
  static constexpr std::size_t size = 64;

  template <class T>
  static std::size_t index_of(const T* address, std::size_t step) {
    return reinterpret_cast<std::uintptr_t>(address) / std::bit_floor(step) % size;
  }

  std::array<SpawnEntry, size> spawn_entries_;
  std::array<ComponentEntry, size> component_entries_;
};

}  // namespace orrery::detail
