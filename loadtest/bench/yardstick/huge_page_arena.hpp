#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>
#include <span>

namespace orrery::bench {

/// Allocates cache-line-aligned arrays from a fixed amount of memory on huge pages.
class HugePageArena {
 public:
  explicit HugePageArena(std::size_t bytes)
      : left_((bytes / page_bytes + 2) * page_bytes),
        memory_(std::aligned_alloc(page_bytes, left_), std::free),
        next_(memory_.get()) {
    if (!memory_) throw std::bad_alloc();
    madvise(next_, left_, MADV_HUGEPAGE);
  }

  template <class T>
  std::span<T> allocate(std::size_t count) {
    if (std::align(64, count * sizeof(T), next_, left_) == nullptr) throw std::bad_alloc();
    T* first = static_cast<T*>(next_);
    next_ = std::uninitialized_value_construct_n(first, count);
    left_ -= count * sizeof(T);
    return {first, count};
  }

 private:
  static constexpr std::size_t page_bytes = std::size_t{2} << 20;

  std::size_t left_;
  std::unique_ptr<void, void (*)(void*)> memory_;
  void* next_;
};

}  // namespace orrery::bench
