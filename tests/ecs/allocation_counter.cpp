#include "allocation_counter.hpp"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::uint64_t> allocation_count{0};
std::atomic<std::size_t> allocated_bytes{0};
std::atomic<std::int64_t> allocations_before_failure{-1};

void* try_allocate(std::size_t bytes, std::align_val_t alignment = {}) noexcept {
  const auto boundary = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  void* memory = nullptr;
  if (posix_memalign(&memory, boundary, bytes) != 0) return nullptr;
  // The counter is relaxed, so that it adds no synchronisation that would hide a race from TSan.
  allocation_count.fetch_add(1, std::memory_order_relaxed);
  allocated_bytes.fetch_add(malloc_usable_size(memory), std::memory_order_relaxed);
  return memory;
}

bool is_due_to_fail() {
  if (allocations_before_failure.load(std::memory_order_relaxed) < 0) return false;
  return allocations_before_failure.fetch_sub(1) == 0;
}

void* allocate(std::size_t bytes, std::align_val_t alignment = {}) {
  if (is_due_to_fail()) {
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
  void* const memory = try_allocate(bytes, alignment);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void release(void* memory) noexcept {
  allocated_bytes.fetch_sub(malloc_usable_size(memory), std::memory_order_relaxed);
  std::free(memory);
}

}  // namespace

std::uint64_t orrery::test::allocations() { return allocation_count.load(); }
std::size_t orrery::test::live_bytes() { return allocated_bytes.load(); }
std::int64_t orrery::test::fail_allocation_after(std::int64_t count) {
  return allocations_before_failure.exchange(count);
}

// Every overload is replaced, because a sanitizer's overloads do not forward to the basic ones.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
using Alignment = std::align_val_t;
using NoThrow = const std::nothrow_t&;

void* operator new(std::size_t bytes) { return allocate(bytes); }
void* operator new[](std::size_t bytes) { return allocate(bytes); }
void* operator new(std::size_t bytes, Alignment to) { return allocate(bytes, to); }
void* operator new[](std::size_t bytes, Alignment to) { return allocate(bytes, to); }
void* operator new(std::size_t bytes, NoThrow) noexcept { return try_allocate(bytes); }
void* operator new[](std::size_t bytes, NoThrow) noexcept { return try_allocate(bytes); }
void* operator new(std::size_t bytes, Alignment to, NoThrow) noexcept {
  return try_allocate(bytes, to);
}
void* operator new[](std::size_t bytes, Alignment to, NoThrow) noexcept {
  return try_allocate(bytes, to);
}

void operator delete(void* memory) noexcept { release(memory); }
void operator delete[](void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete[](void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, Alignment) noexcept { release(memory); }
void operator delete[](void* memory, Alignment) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, Alignment) noexcept { release(memory); }
void operator delete[](void* memory, std::size_t, Alignment) noexcept { release(memory); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
