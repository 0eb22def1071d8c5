// Each block is summed with NH, the hash in UMAC: the two halves of a word each have a key added,
// and are multiplied into 64 bits. However two blocks differ, their sums agree for at most one
// choice of keys in 2^32, so swapped values and opposite changes do not cancel out. Compilers
// vectorise the plain loop with several times the instructions that it needs, hence the intrinsics.

#include "schema/bulk_digest.hpp"

#include <algorithm>
#include <array>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "schema/cell.hpp"
#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

/// A block's keys are few enough to stay in the first-level cache.
constexpr std::size_t block_words = 512;

alignas(64) constexpr auto block_keys = [] {
  std::array<std::uint64_t, block_words> keys{};
  for (std::size_t word = 0; word < keys.size(); ++word) keys[word] = digest(word + 1, 0);
  return keys;
}();

std::uint64_t sum_words(const std::byte* block, std::size_t begin, std::size_t end) {
  std::uint64_t sum = 0;
  for (std::size_t word = begin; word < end; ++word) {
    const auto bits = load<std::uint64_t>(block + 8 * word);
    const auto low = static_cast<std::uint32_t>(bits + block_keys[word]);
    const auto high = static_cast<std::uint32_t>((bits >> 32) + (block_keys[word] >> 32));
    sum += std::uint64_t{low} * high;
  }
  return sum;
}

#ifdef __AVX2__

/// The vector loops take a multiple of this many words.
constexpr std::size_t step_words = 16;

std::uint64_t sum_with_avx2(const std::byte* block, std::size_t words) {
  using Sums [[gnu::vector_size(32)]] = std::uint64_t;
  const auto products = [&](std::size_t word) {
    const __m256i keyed =
        _mm256_add_epi32(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(block + 8 * word)),
                         _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&block_keys[word])));
    return reinterpret_cast<Sums>(_mm256_mul_epu32(keyed, _mm256_srli_epi64(keyed, 32)));
  };
  Sums sums{};
  Sums more{};
  for (std::size_t word = 0; word < words; word += step_words) {
    sums += products(word) + products(word + 4);
    more += products(word + 8) + products(word + 12);
  }
  sums += more;
  return sums[0] + sums[1] + sums[2] + sums[3];
}

[[gnu::target("avx512f")]] std::uint64_t sum_with_avx512(const std::byte* block,
                                                         std::size_t words) {
  using Sums [[gnu::vector_size(64)]] = std::uint64_t;
  Sums sums{};
#pragma GCC unroll 4
  for (std::size_t word = 0; word < words; word += 8) {
    const __m512i keyed = _mm512_add_epi32(_mm512_loadu_si512(block + 8 * word),
                                           _mm512_loadu_si512(&block_keys[word]));
    const auto high = reinterpret_cast<__m512i>(reinterpret_cast<Sums>(keyed) >> 32);
    // The form without a mask makes g++ 12 warn of an uninitialised value in its own header.
    sums += reinterpret_cast<Sums>(_mm512_maskz_mul_epu32(0xFF, keyed, high));
  }
  return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

std::uint64_t sum_block(const std::byte* block, std::size_t words) {
  const std::size_t whole = words / step_words * step_words;
  const std::uint64_t rest = sum_words(block, whole, words);
  if (whole == 0) return rest;
  // The CPUs that have AVX-512 without VBMI2 lower their clock speed to run it.
  return rest + (__builtin_cpu_supports("avx512vbmi2") ? sum_with_avx512(block, whole)
                                                       : sum_with_avx2(block, whole));
}

#else

std::uint64_t sum_block(const std::byte* block, std::size_t words) {
  return sum_words(block, 0, words);
}

#endif

}  // namespace

std::uint64_t digest_bytes(std::span<const std::byte> bytes) noexcept {
  const std::size_t words = bytes.size() / 8;
  std::uint64_t state = words;
  for (std::size_t word = 0; word < words; word += block_words) {
    state = digest(state, sum_block(&bytes[8 * word], std::min(words - word, block_words)));
  }
  return digest(state, bytes.subspan(8 * words));
}

}  // namespace orrery::detail
