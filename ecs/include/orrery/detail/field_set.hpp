#pragma once

#include <cstddef>
#include <cstdint>

#include "orrery/detail/inlining.hpp"

namespace orrery::detail {

/// A set of a component's fields, which a vectorised loop can keep in a register. Unlike
/// std::bitset, it has no branches, and its words are as wide as the usual field.
template <std::size_t Words>
struct FieldSet {
  ORRERY_DETAIL_INLINE void insert_if(bool condition, std::size_t field) {
    words[field / 32] |= static_cast<std::uint32_t>(condition) << field % 32;
  }
  ORRERY_DETAIL_INLINE void insert(const FieldSet& other) {
#pragma GCC unroll 64
    for (std::size_t i = 0; i < Words; ++i) words[i] |= other.words[i];
  }

  [[nodiscard]] ORRERY_DETAIL_INLINE bool any() const {
    std::uint32_t all = 0;
#pragma GCC unroll 64
    for (std::size_t i = 0; i < Words; ++i) all |= words[i];  // NOLINT(modernize-loop-convert)
    return all != 0;
  }

  std::uint32_t words[Words];
};

}  // namespace orrery::detail
