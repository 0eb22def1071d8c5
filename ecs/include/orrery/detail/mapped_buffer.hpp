#pragma once

#include <cstddef>
#include <span>

namespace orrery::detail {

/// Bytes that start as zeros, grow without being copied, and lie on huge pages once they are many.
class MappedBuffer {
 public:
  MappedBuffer() = default;
  MappedBuffer(MappedBuffer&& other) noexcept;
  MappedBuffer& operator=(MappedBuffer&& other) noexcept;
  ~MappedBuffer();

  /// Gets the memory now, which takes longer than filling it, and which any thread can do.
  void reserve(std::size_t bytes);
  /// Returns the new bytes. The earlier ones may have moved.
  std::byte* extend(std::size_t bytes) {
    if (size_ + bytes > capacity_)
      grow(size_ + bytes > 2 * capacity_ ? size_ + bytes : 2 * capacity_);
    size_ += bytes;
    return data_ + size_ - bytes;
  }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data_, size_}; }

 private:
  void grow(std::size_t bytes);

  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace orrery::detail
