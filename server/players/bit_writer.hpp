#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <orrery/entity.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace orrery::server {

/// Writes the bits of a frame, in the codes of docs/protocol.md.
class BitWriter {
 public:
  [[nodiscard]] std::size_t position() const { return position_; }
  /// Takes back all that was written since an earlier position.
  void rewind(std::size_t position) { position_ = position; }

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
    const auto length = static_cast<unsigned>(std::bit_width(value));
    // With no branch for 0 and 1, which are the commonest and the least predictable.
    const unsigned low_bits = length - (length == 0 ? 0 : 1);
    const std::uint64_t low = value & ((std::uint64_t{1} << low_bits) - 1);
    if (length <= max_put / 2) return put((low << 1 | 1) << length, length + 1 + low_bits);
    bits(0, length);
    bit(true);
    bits(low, low_bits);
  }

  void sint(std::int64_t value) {
    uint(static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63));
  }

  void entity(Entity entity) {
    uint(entity.index());
    uint(entity.generation());
  }

  void bytes(std::span<const std::byte> bytes) {
    for (const std::byte byte : bytes) put(std::to_integer<std::uint64_t>(byte), 8);
  }

  /// Pads the last byte. The result lasts until the next write.
  [[nodiscard]] std::string_view finish() {
    put(0, (8 - position_ % 8) % 8);
    return {reinterpret_cast<const char*>(buffer_.data()), position_ / 8};
  }

 private:
  static constexpr unsigned max_put = 56;

  /// `value` has no bit set from `count` on, and `count` is at most `max_put`.
  void put(std::uint64_t value, unsigned count) {
    const std::size_t at = position_ / 8;
    const unsigned used = position_ % 8;
    if (at + sizeof value > buffer_.size()) [[unlikely]] {
      buffer_.resize(2 * at + 1024);
    }
    position_ += count;
    std::uint8_t* const next = buffer_.data() + at;
    const std::uint64_t word = (*next & ((1U << used) - 1)) | value << used;
    std::memcpy(next, &word, sizeof word);
  }

  std::vector<std::uint8_t> buffer_;
  std::size_t position_ = 0;
};

}  // namespace orrery::server
