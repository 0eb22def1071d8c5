#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "orrery/detail/mapped_buffer.hpp"

namespace orrery::detail {

/// Allocates the pages of one container, which all last as long as the allocator does. A small
/// container takes them from the heap. A large one takes them from huge pages, since reaching its
/// elements by entity would otherwise spend most of its time on address translation.
class PageAllocator {
 public:
  /// Returns uninitialised memory.
  [[nodiscard]] void* allocate(std::size_t bytes, std::size_t alignment) {
    if (std::align(alignment, bytes, next_, room_) == nullptr) {
      add_block(bytes + alignment);
      std::align(alignment, bytes, next_, room_);
    }
    void* const page = next_;
    next_ = static_cast<std::byte*>(next_) + bytes;
    room_ -= bytes;
    allocated_ += bytes;
    return page;
  }

 private:
  static constexpr std::size_t slab_bytes = std::size_t{2} << 20;
  static constexpr std::size_t max_heap_bytes = 2 * slab_bytes;

  void add_block(std::size_t bytes) {
    // A page that is large itself would leave too much of a slab unused.
    if (allocated_ < max_heap_bytes || bytes > slab_bytes / 8) {
      next_ = heap_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(bytes)).get();
      room_ = bytes;
    } else {
      next_ = slabs_.emplace_back().extend(slab_bytes);
      room_ = slab_bytes;
    }
  }

  std::vector<std::unique_ptr<std::byte[]>> heap_;
  std::vector<MappedBuffer> slabs_;
  void* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t allocated_ = 0;
};

}  // namespace orrery::detail
