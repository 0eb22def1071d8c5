#pragma once

#include <cstddef>
#include <span>

namespace orrery::detail {

/// A zero-filled byte buffer in mapped memory. It grows without copying, and uses huge pages once
/// it is large enough.
class MappedBuffer {
 public:
  MappedBuffer() = default;
  MappedBuffer(MappedBuffer&& other) noexcept;
  MappedBuffer& operator=(MappedBuffer&& other) noexcept;
  ~MappedBuffer();

  /// Maps the memory and faults it in now. That takes longer than filling it, so it is worth doing
  /// ahead of time, on any thread.
  void reserve(std::size_t bytes);
  /// Appends `bytes` zeros and returns their address. The existing contents may move.
  std::byte* extend(std::size_t bytes) {
    if (size_ + bytes > capacity_)
      grow(size_ + bytes > 2 * capacity_ ? size_ + bytes : 2 * capacity_);
    size_ += bytes;
    return data_ + size_ - bytes;
  }
  /// Takes back the last `bytes`, which the caller has made zeros again.
  void shrink(std::size_t bytes) { size_ -= bytes; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data_, size_}; }

 private:
  void grow(std::size_t bytes);

  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace orrery::detail
