// Reads the bytes and the bits of docs/protocol.md. Nothing here is shared with the server, so that
// a run also checks the server against that page.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string_view>

namespace orrery::load {

static_assert(std::endian::native == std::endian::little);

/// Reads a message's records, or a record's body. Throws at an early end.
class RecordReader {
 public:
  explicit RecordReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  template <class Number>
  Number fixed() {
    Number number{};
    const std::span<const char> bytes = take(sizeof number);
    std::memcpy(&number, bytes.data(), sizeof number);
    return number;
  }

  std::uint64_t varint() {
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed<std::uint8_t>();
      number |= (byte & 0x7F) << shift;
      if (byte < 0x80) return number;
    }
    throw std::runtime_error("the server sent a varint of more than 64 bits");
  }

  std::string_view bytes() { return take(varint()); }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw std::runtime_error("the server sent a record that ends early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

/// Reads a frame. Past the end it reads zeros, so ask `at_padding` afterwards.
class FrameReader {
 public:
  explicit FrameReader(std::string_view bytes) : bytes_(bytes) {}

  /// Whether all that is left is the zeros that fill the last byte.
  [[nodiscard]] bool at_padding() const {
    return (position_ + 7) / 8 == bytes_.size() && peek() == 0;
  }

  bool bit() {
    const bool set = (peek() & 1) != 0;
    ++position_;
    return set;
  }

  std::uint64_t uint() {
    const std::uint64_t window = peek();
    const auto length = static_cast<std::size_t>(std::countr_zero(window));
    if (2 * length > window_bits) return long_uint();
    position_ += std::max<std::size_t>(2 * length, 1);
    const std::uint64_t top = (std::uint64_t{1} << length) >> 1;
    return length == 0 ? 0 : top | ((window >> (length + 1)) & (top - 1));
  }

  /// Returns the two's complement, so that sums wrap.
  std::uint64_t sint() {
    const std::uint64_t number = uint();
    return (number >> 1) ^ (0 - (number & 1));
  }

  std::uint64_t entity() {
    const std::uint64_t index = uint();
    return (uint() << 32) | index;
  }

 private:
  /// `peek` returns at least this many bits.
  static constexpr std::size_t window_bits = 57;

  [[nodiscard]] std::uint64_t peek() const {
    const std::size_t byte = position_ / 8;
    std::uint64_t word = 0;
    if (byte + sizeof word <= bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, sizeof word);
    } else if (byte < bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, bytes_.size() - byte);
    }
    return word >> (position_ % 8);
  }

  std::uint64_t long_uint() {
    int length = 0;
    while (!bit()) {
      ++length;
      if (length > 64) throw std::runtime_error("the server sent a frame that ends early");
    }
    std::uint64_t number = std::uint64_t{1} << (length - 1);
    for (int i = 0; i < length - 1; ++i) number |= std::uint64_t{bit()} << i;
    return number;
  }

  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace orrery::load
