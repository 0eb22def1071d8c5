#include "storage/arena.hpp"

#include <sys/mman.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <new>

#include "schema/layout.hpp"

namespace orrery::detail {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
constexpr std::size_t slab_bytes = 2 * huge_page_bytes;

}  // namespace

void Arena::Unmap::operator()(std::byte* start) const noexcept { munmap(start, bytes); }

Arena::Slab Arena::map(std::size_t bytes, bool huge_pages) {
  // Only an aligned range gets huge pages, so more is mapped, and the ends are cut off.
  void* const mapped = mmap(nullptr, bytes + huge_page_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = round_up(address, huge_page_bytes) - address;
  std::byte* const start = static_cast<std::byte*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(start + bytes, huge_page_bytes - lead);
  if (huge_pages) {
    madvise(start, bytes, MADV_HUGEPAGE);
    for (std::size_t at = 0; at < bytes; at += 4096) start[at] = {};
  }
  return {start, {bytes}};
}

std::byte* Arena::allocate(std::size_t bytes) {
  std::byte*& first_free = free_blocks_[std::countr_zero(bytes)];
  std::byte* block = first_free;
  if (block != nullptr) {
    first_free = load<std::byte*>(block);
  } else if (bytes > slab_bytes) {
    block = slabs_.emplace_back(map(bytes, true)).get();
  } else {
    if (unused_bytes_ < bytes) open_slab();
    block = unused_;
    unused_ += bytes;
    unused_bytes_ -= bytes;
  }
  bytes_in_use_ += bytes;
  return block;
}

void Arena::free(std::byte* block, std::size_t bytes) noexcept {
  list(block, bytes);
  bytes_in_use_ -= bytes;
}

void Arena::list(std::byte* block, std::size_t bytes) noexcept {
  std::byte*& first_free = free_blocks_[std::countr_zero(bytes)];
  std::memcpy(block, static_cast<const void*>(&first_free), sizeof(first_free));
  first_free = block;
}

void Arena::open_slab() {
  while (unused_bytes_ != 0) {
    const std::size_t bytes = std::bit_floor(unused_bytes_);
    unused_bytes_ -= bytes;
    list(unused_ + unused_bytes_, bytes);
  }
  // The first slab has small pages, so that a small world stays small.
  const bool first = unused_ == nullptr;
  unused_ =
      slabs_.emplace_back(next_slab_.valid() ? next_slab_.get() : map(slab_bytes, !first)).get();
  unused_bytes_ = slab_bytes;
  if (!first) next_slab_ = std::async(std::launch::async, map, slab_bytes, true);
}

}  // namespace orrery::detail
