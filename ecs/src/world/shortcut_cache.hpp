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

class ShortcutCache {
 public:
  /// A list of components that has been spawned.
  struct Shape {
    const TypeKey* const* address = nullptr;
    Archetype* archetype = nullptr;
    std::vector<std::uint32_t> prefixes;
    std::vector<Part> parts;
  };

  /// The last way by which a table component was gained, or lost.
  struct Way {
    Archetype* from = nullptr;
    Archetype* to = nullptr;
    const Transition* transition = nullptr;
  };

  struct Key {
    const void* address = nullptr;
    const Type* type = nullptr;
    SparseStore* store = nullptr;
    Way gain;
    Way loss;
  };

  [[nodiscard]] Shape& shape_at(const TypeKey* const* address) {
    return shapes_[place_of(address, 8)];
  }
  [[nodiscard]] Key& key_at(const TypeKey* address) {
    return keys_[place_of(address, sizeof(TypeKey))];
  }

 private:
  static constexpr std::size_t size = 64;

  template <class T>
  static std::size_t place_of(const T* address, std::size_t step) {
    return reinterpret_cast<std::uintptr_t>(address) / std::bit_floor(step) % size;
  }

  std::array<Shape, size> shapes_;
  std::array<Key, size> keys_;
};

}  // namespace orrery::detail
