// A large copy is bound by memory, so both routines for AVX2 are there to keep up with it.

#include "views/row_picker.hpp"

#include <array>
#include <bit>
#include <cstring>

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace orrery::server {
namespace {

/// A shorter column is copied in the plain way.
constexpr std::size_t min_streamed_bytes = 4096;

#ifdef __AVX2__

/// Writes past the cache, which spares reading the memory that is overwritten.
void stream_bytes(const std::byte* from, std::size_t bytes, std::byte* to) {
  constexpr std::size_t line = 64;
  std::size_t done = (line - reinterpret_cast<std::uintptr_t>(to) % line) % line;
  std::memcpy(to, from, done);
  for (; done + line <= bytes; done += line) {
    const auto* const source = reinterpret_cast<const __m256i*>(from + done);
    auto* const target = reinterpret_cast<__m256i*>(to + done);
    _mm256_stream_si256(target, _mm256_loadu_si256(source));
    _mm256_stream_si256(target + 1, _mm256_loadu_si256(source + 1));
  }
  std::memcpy(to + done, from + done, bytes - done);
  _mm_sfence();
}

/// For each byte, the numbers of its set bits.
constexpr auto set_bits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bits = byte, i = 0; bits != 0; bits &= bits - 1) {
      table[byte][i++] = static_cast<std::uint8_t>(std::countr_zero(bits));
    }
  }
  return table;
}();

/// Copies adjacent 4-byte cells, 8 rows at a time. Returns how many, which is all but the last few.
std::size_t pick_words(const Matches::InChunk& matches, const std::byte* from, std::byte* to) {
  const auto* mask = reinterpret_cast<const std::uint8_t*>(matches.mask.data());
  const std::size_t count = matches.count;
  std::size_t done = 0;
  for (; done + 8 <= count; ++mask, from += 32) {
    const std::uint8_t bits = *mask;
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(set_bits[bits].data()));
    const __m256i cells = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + 4 * done),
                        _mm256_permutevar8x32_epi32(cells, order));
    done += std::popcount(bits);
  }
  return done;
}

#else

void stream_bytes(const std::byte* from, std::size_t bytes, std::byte* to) {
  std::memcpy(to, from, bytes);
}

std::size_t pick_words(const Matches::InChunk& /*matches*/, const std::byte* /*from*/,
                       std::byte* /*to*/) {
  return 0;
}

#endif

}  // namespace

RowPicker::RowPicker(const Matches::InChunk& matches) : matches_(matches) {
  if (matches.mask.empty() || matches.count == matches.chunk.size()) return;
  rows_.resize(matches.count);
  std::uint32_t* next = rows_.data();
  const std::uint32_t* const end = next + matches.count;
  for (std::uint32_t word = 0; next != end; ++word) {
    for (std::uint64_t bits = matches.mask[word]; bits != 0 && next != end; bits &= bits - 1) {
      *next++ = 64 * word + std::countr_zero(bits);
    }
  }
}

void RowPicker::pick(host::ColumnView from, std::size_t width, std::byte* to) {
  const std::size_t bytes = matches_.count * width;
  const bool streams = bytes >= min_streamed_bytes;
  const bool adjacent = from.stride == width;
  if (rows_.empty() && adjacent) {
    return streams ? stream_bytes(from.first, bytes, to) : void(std::memcpy(to, from.first, bytes));
  }
  if (streams && staged_.size() < bytes) staged_.resize(bytes);
  std::byte* const cells = streams ? staged_.data() : to;
  if (width == 1) pick_singly<std::uint8_t>(from, 0, cells);
  if (width == 2) pick_singly<std::uint16_t>(from, 0, cells);
  if (width == 8) pick_singly<std::uint64_t>(from, 0, cells);
  if (width == 4) {
    const bool dense = adjacent && matches_.count > matches_.chunk.size() / 16;
    pick_singly<std::uint32_t>(from, dense ? pick_words(matches_, from.first, cells) : 0, cells);
  }
  if (streams) stream_bytes(cells, bytes, to);
}

template <class Bits>
void RowPicker::pick_singly(host::ColumnView from, std::size_t first, std::byte* to) const {
  constexpr std::size_t width = sizeof(Bits);
  const std::size_t count = matches_.count;
  const std::uint32_t* const rows = rows_.data();
  if (rows_.empty()) {
    for (std::size_t i = first; i < count; ++i) std::memcpy(to + i * width, from[i], width);
  } else {
    for (std::size_t i = first; i < count; ++i) std::memcpy(to + i * width, from[rows[i]], width);
  }
}

}  // namespace orrery::server
