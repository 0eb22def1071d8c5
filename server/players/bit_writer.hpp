#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <orrery/entity.hpp>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace orrery::server {

/// Writes the bits of a frame, in the codes of docs/protocol.md.
class BitWriter {
 public:
  /// The most bits that one `put` takes.
  static constexpr unsigned max_put = 56;
  /// The code of a number below this fits one `put`, with a bit to spare.
  static constexpr std::uint64_t short_numbers = 1 << (max_put / 2 - 1);

  /// A few bits, none of which is set from `count` on.
  struct Code {
    std::uint64_t bits = 0;
    unsigned count = 0;

    [[nodiscard]] Code then(Code next) const {
      return {bits | next.bits << count, count + next.count};
    }
  };

  /// Has no branch for 0 and 1, which are the commonest numbers and the least predictable.
  static Code short_uint(std::uint64_t value) {
    const auto length = static_cast<unsigned>(std::bit_width(2 * value + 1)) - 1;
    const auto low_bits = static_cast<unsigned>(std::bit_width(value | 1)) - 1;
    const std::uint64_t low = value & ((std::uint64_t{1} << low_bits) - 1);
    return {(low << 1 | 1) << length, length + 1 + low_bits};
  }

  /// Returns the `uint` that stands for a `sint`.
  static std::uint64_t zigzag(std::int64_t value) {
    return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
  }

  [[nodiscard]] std::size_t position() const { return position_; }
  /// Takes back all that was written since an earlier position.
  void rewind(std::size_t position) { position_ = position; }

  void put(Code code) { put(code.bits, code.count); }
  void bit(bool set) { put(set ? 1 : 0, 1); }

  /// Writes the lowest `count` bits.
  void bits(std::uint64_t value, unsigned count) {
    if (count > 32) {
      put(value & 0xFFFF'FFFF, 32);
      value >>= 32;
      count -= 32;
    }
    put(value & ((std::uint64_t{1} << count) - 1), count);
  }

  void uint(std::uint64_t value) {
    if (value < short_numbers) return put(short_uint(value));
    const auto length = static_cast<unsigned>(std::bit_width(value));
    bits(0, length);
    bit(true);
    bits(value, length - 1);
  }

  void sint(std::int64_t value) { uint(zigzag(value)); }

  void entity(Entity entity) {
    uint(entity.index());
    uint(entity.generation());
  }

  void bytes(std::span<const std::byte> bytes) {
    for (const std::byte byte : bytes) put(std::to_integer<std::uint64_t>(byte), 8);
  }

  /// Returns bits that were written, at most `max_put` of them.
  [[nodiscard]] Code read(std::size_t first, unsigned count) const {
    std::uint64_t word = 0;
    std::memcpy(&word, buffer_.data() + first / 8, sizeof word);
    return {word >> first % 8 & ((std::uint64_t{1} << count) - 1), count};
  }

  /// Writes `prefix`, of at most 8 bits, and then bits of another writer.
  void append(Code prefix, const BitWriter& from, std::size_t first, std::size_t count) {
    constexpr std::size_t piece = max_put - 8;
    for (; count > piece; first += piece, count -= piece) {
      put(std::exchange(prefix, {}).then(from.read(first, piece)));
    }
    put(prefix.then(from.read(first, count)));
  }

  /// Pads the last byte. The result lasts until the next write.
  [[nodiscard]] std::string_view finish() {
    put(0, (8 - position_ % 8) % 8);
    return {reinterpret_cast<const char*>(buffer_.data()), position_ / 8};
  }

 private:
  /// `value` has no bit set from `count` on, and `count` is at most `max_put`.
  void put(std::uint64_t value, unsigned count) {
    const std::size_t at = position_ / 8;
    const unsigned used = position_ % 8;
    // The second word lets `read` load a whole one from any bit that has been written.
    if (at + 2 * sizeof value > buffer_.size()) [[unlikely]]
      grow();
    position_ += count;
    std::uint8_t* const next = buffer_.data() + at;
    const std::uint64_t word = (*next & ((1U << used) - 1)) | value << used;
    std::memcpy(next, &word, sizeof word);
  }

  [[gnu::noinline]] void grow() { buffer_.resize(2 * buffer_.size() + 1024); }

  std::vector<std::uint8_t> buffer_;
  std::size_t position_ = 0;
};

}  // namespace orrery::server
