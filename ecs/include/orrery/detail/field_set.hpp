#pragma once

#include <cstddef>
#include <cstdint>

namespace orrery::detail {

/// A set of a component's fields, which a vectorised loop can keep in a register. Unlike
/// std::bitset, it has no branches, and its words are as wide as the usual field.
template <std::size_t Fields>
struct FieldSet {
  [[gnu::always_inline]] void insert_if(bool condition, std::size_t field) {
    words[field / 32] |= static_cast<std::uint32_t>(condition) << field % 32;
  }
  [[gnu::always_inline]] void insert(const FieldSet& other) {
#pragma GCC unroll 64
    for (std::size_t i = 0; i < word_count; ++i) words[i] |= other.words[i];
  }

  [[nodiscard, gnu::always_inline]] bool any() const {
    std::uint32_t all = 0;
#pragma GCC unroll 64
    for (std::size_t i = 0; i < word_count; ++i) all |= words[i];  // NOLINT(modernize-loop-convert)
    return all != 0;
  }

  static constexpr std::size_t word_count = Fields / 32 + 1;
  std::uint32_t words[word_count];
};

}  // namespace orrery::detail
