#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

namespace orrery {
namespace detail {

/// The numbers that Random and SecureRandom make from their `next()`.
template <class Generator>
class RandomDraws {
 public:
  /// Returns an integer in [0, bound), or 0 if `bound` is 0.
  constexpr std::uint32_t below(std::uint32_t bound) {
    // This takes the top 32 bits of a 96-bit product, whose bias is too small to be worth a retry
    // loop.
    const std::uint64_t bits = next_bits();
    const std::uint64_t carry = (bits & 0xFFFFFFFF) * bound >> 32;
    return static_cast<std::uint32_t>(((bits >> 32) * bound + carry) >> 32);
  }

  /// Returns a number in [0, 1).
  constexpr float uniform() {
    return static_cast<float>(static_cast<std::int32_t>(next_bits() >> 40)) * 0x1p-24F;
  }

  /// Returns a number from `low` to `high`. Rounding can make it equal `high`.
  constexpr float uniform(float low, float high) { return low + (high - low) * uniform(); }

  /// Returns true with the given probability: never at 0, and always at 1.
  constexpr bool chance(float probability) { return uniform() < probability; }

  /// Puts the elements of an array or a vector into a random order, each as likely as any other.
  template <class Range>
  constexpr void shuffle(Range&& elements) {
    const auto first = std::begin(elements);
    for (auto left = static_cast<std::uint32_t>(std::size(elements)); left > 1; --left) {
      using std::swap;
      swap(first[left - 1], first[below(left)]);
    }
  }

 private:
  friend Generator;
  constexpr RandomDraws() = default;

  constexpr std::uint64_t next_bits() { return static_cast<Generator&>(*this).next(); }
};

}  // namespace detail

/// Generates random numbers that depend only on the seed and the stream. It is so cheap to
/// construct that each entity can have its own. The generator is SplitMix64, whose next numbers a
/// player can work out from earlier ones: see SecureRandom.
///
/// It does not plug into <random>, whose distributions differ between standard libraries.
class Random : public detail::RandomDraws<Random> {
 public:
  /// Each stream of a seed is an independent sequence, even for consecutive stream numbers.
  constexpr explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix(mix(seed + step) + stream * step)) {}

  /// Returns 64 random bits.
  constexpr std::uint64_t next() { return mix(state_ += step); }

 private:
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15;

  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  std::uint64_t state_;
};

}  // namespace orrery
