#pragma once

#include <cstdint>

namespace orrery {

/// Random numbers that depend on nothing but the seed and stream, and cost next to nothing to
/// start, so that each entity can have its own. The generator is SplitMix64: keep secrets out.
///
/// It does not plug into <random>, whose distributions differ between standard libraries.
class Random {
 public:
  /// Each stream of a seed is a sequence of its own, neighbouring numbers included.
  constexpr explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix(mix(seed + step) + stream * step)) {}

  /// 64 random bits.
  constexpr std::uint64_t next() { return mix(state_ += step); }

  /// A whole number from 0 up to, but not including, `bound`; 0 if that is 0.
  constexpr std::uint32_t below(std::uint32_t bound) {
    // The top 32 bits of a 96-bit product, whose bias is too small to be worth a retry loop.
    const std::uint64_t bits = next();
    const std::uint64_t carry = (bits & 0xFFFFFFFF) * bound >> 32;
    return static_cast<std::uint32_t>(((bits >> 32) * bound + carry) >> 32);
  }

  /// From 0 up to, but not including, 1.
  constexpr float uniform() {
    return static_cast<float>(static_cast<std::int32_t>(next() >> 40)) * 0x1p-24F;
  }

  /// From `low` to `high`, which rounding can reach.
  constexpr float uniform(float low, float high) { return low + (high - low) * uniform(); }

  /// Never true at 0, and always at 1.
  constexpr bool chance(float probability) { return uniform() < probability; }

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
