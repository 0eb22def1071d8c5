// The memory of chunks. It is cut from slabs of huge pages, since a loop over many columns would
// otherwise spend its time on address translation. Freed blocks wait in a list for each size, and
// go back to the system with the world.
#pragma once

#include <array>
#include <cstddef>
#include <future>
#include <memory>
#include <vector>

namespace orrery::detail {

class Arena {
 public:
  /// `bytes` is a power of two, of at least 64, and the block is aligned to 64.
  [[nodiscard]] std::byte* allocate(std::size_t bytes);
  void free(std::byte* block, std::size_t bytes) noexcept;

  [[nodiscard]] std::size_t bytes_in_use() const { return bytes_in_use_; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* start) const noexcept;
  };
  using Slab = std::unique_ptr<std::byte, Unmap>;

  static Slab map(std::size_t bytes, bool huge_pages);
  void open_slab();
  void list(std::byte* block, std::size_t bytes) noexcept;

  std::vector<Slab> slabs_;
  /// A huge page's first touch can stall, so another thread makes the next slab ahead of need.
  std::future<Slab> next_slab_;
  std::byte* unused_ = nullptr;
  std::size_t unused_bytes_ = 0;
  std::size_t bytes_in_use_ = 0;
  /// By the logarithm of the size. Each block starts with a pointer to the next.
  std::array<std::byte*, 64> free_blocks_{};
};

}  // namespace orrery::detail
