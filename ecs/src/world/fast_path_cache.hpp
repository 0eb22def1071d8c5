#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "orrery/detail/type_key.hpp"
#include "storage/archetype.hpp"
#include "storage/sparse_store.hpp"

namespace orrery::detail {

/// Caches the types, archetypes and edges that the fast path last looked up. Each fast-path
/// operation is a short chain of dependent loads, so its time depends on the length of that chain.
/// A cache that is indexed by a key's address skips most of the chain, and leaves the validity
/// check to a branch that the CPU predicts.
class FastPathCache {
 public:
  /// The archetype and column offsets for one list of spawned components.
  struct SpawnEntry {
    const TypeKey* const* address = nullptr;
    Archetype* archetype = nullptr;
    std::vector<std::uint32_t> column_offsets;
    std::vector<ComponentRef> refs;
  };

  /// The archetype edge by which a table component was last added or removed.
  struct CachedEdge {
    Archetype* from = nullptr;
    Archetype* to = nullptr;
    const ArchetypeEdge* edge = nullptr;
  };

  /// The type, the sparse store and the edges for one component's key.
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
