#pragma once

#include <memory>
#include <tuple>

#include "bench/shapes/build.hpp"
#include "bench/yardstick/huge_page_arena.hpp"

namespace orrery::bench::shapes {

/// One archetype by hand: the entities' handles, and an array of structs for each component.
template <class... C>
class StructTable {
 public:
  explicit StructTable(std::size_t capacity)
      : memory_((capacity + 64) * (sizeof(Entity) + ... + sizeof(C))),
        arrays_{memory_.allocate<Entity>(capacity), memory_.allocate<C>(capacity)...} {}
  StructTable(const StructTable&) = delete;
  StructTable& operator=(const StructTable&) = delete;
  ~StructTable() { (std::ranges::destroy(std::get<std::span<C>>(arrays_)), ...); }

  template <class T>
  [[nodiscard]] T* array() const {
    return std::get<std::span<T>>(arrays_).data();
  }

  /// Returns the new row.
  std::uint32_t push(Entity entity, const C&... values) {
    array<Entity>()[size_] = entity;
    ((array<C>()[size_] = values), ...);
    return size_++;
  }
  /// Fills the row with the last one, and returns that one's entity.
  Entity erase(std::uint32_t row) {
    --size_;
    ((array<C>()[row] = array<C>()[size_]), ...);
    return array<Entity>()[row] = array<Entity>()[size_];
  }

  template <class F>
  void each(F function) const {
    with_parameters_of(function,
                       [&]<class... A>() { loop(function, size_, array<std::decay_t<A>>()...); });
  }

 private:
  template <class F, class... T>
  [[gnu::noinline, gnu::flatten]] static void loop(F function, std::size_t rows,
                                                   T* __restrict... arrays) {
    for (std::size_t row = 0; row < rows; ++row) function(arrays[row]...);
  }

  HugePageArena memory_;
  std::tuple<std::span<Entity>, std::span<C>...> arrays_;
  std::uint32_t size_ = 0;
};

}  // namespace orrery::bench::shapes
