// A 64-bit hash, for telling worlds apart and seeding random numbers. It is not cryptographic.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace orrery::detail {

/// Mixes a word into the state. For a given state, different words give different results.
constexpr std::uint64_t digest(std::uint64_t state, std::uint64_t word) {
  std::uint64_t bits = (state * 0x9E3779B97F4A7C15 + 1) ^ word;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  return bits ^ bits >> 32;
}

inline std::uint64_t digest(std::uint64_t state, std::span<const std::byte> bytes) {
  state = digest(state, bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min<std::size_t>(8, bytes.size() - at));
    state = digest(state, word);
  }
  return state;
}

inline std::uint64_t digest(std::string_view text) {
  return digest(0, std::as_bytes(std::span(text)));
}

}  // namespace orrery::detail
