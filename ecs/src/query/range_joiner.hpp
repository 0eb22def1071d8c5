#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "query/matcher.hpp"
#include "schema/cell.hpp"

namespace orrery::detail {

inline IterContext with_rows(const IterContext& from, std::uint32_t begin, std::uint32_t end) {
  IterContext iter = from;
  iter.begin = begin;
  iter.end = end;
  return iter;
}

/// A byte for each row of a window, which is 1 for a match and otherwise 0, and room for padding.
using KeepFlags = std::array<std::uint8_t, Matcher::window_rows + 8>;

/// Returns a bit for each of at most 64 flags, which must be padded with zeros to a multiple of 8.
inline std::uint64_t pack_flags(const std::uint8_t* flags, std::uint32_t count) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  std::uint32_t i = 0;
#ifdef __SSE2__
  for (; i + 16 <= count; i += 16) {
    const __m128i some = _mm_loadu_si128(reinterpret_cast<const __m128i*>(flags + i));
    bits |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_slli_epi64(some, 7))) << i;
  }
#endif
  for (; i < count; i += 8) {
    bits |= (load<std::uint64_t>(flags + i) * 0x0102'0408'1020'4080 >> 56) << i;
  }
  return bits;
}

/// Joins adjacent ranges of matches, and visits each once the next one is known to lie apart.
class RangeJoiner {
 public:
  RangeJoiner(const IterContext& iter, RangeVisitor visitor)
      : range_(with_rows(iter, 0, 0)), visitor_(visitor) {}

  void add(std::uint32_t begin, std::uint32_t end) {
    if (begin != range_.end) {
      finish();
      range_.begin = begin;
    }
    range_.end = end;
  }
  /// It turns the flags into bits first, since matches may alternate in a way that no branch
  /// predicts.
  void add_kept(const IterContext& window, KeepFlags& keep) {
    const std::uint32_t rows = window.end - window.begin;
    std::memset(&keep[rows], 0, 8);
    for (std::uint32_t first = 0; first < rows; first += 64) {
      std::uint64_t bits = pack_flags(&keep[first], std::min(rows - first, 64U));
      while (bits != 0) {
        const std::uint32_t start = std::countr_zero(bits);
        const std::uint32_t row = window.begin + first + start;
        add(row, row + std::countr_one(bits >> start));
        // The carry clears the lowest run of ones.
        bits &= bits + (std::uint64_t{1} << start);
      }
    }
  }
  void finish() const {
    if (range_.begin != range_.end) visitor_(range_);
  }

 private:
  IterContext range_;
  RangeVisitor visitor_;
};

}  // namespace orrery::detail
