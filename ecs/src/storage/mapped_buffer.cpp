#include "orrery/detail/mapped_buffer.hpp"

#include <sys/mman.h>

#include <new>
#include <utility>

#include "schema/layout.hpp"

namespace orrery::detail {
namespace {

constexpr std::size_t small_page_bytes = 4096;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Fails as operator new does, so that a host's new handler hears of every lack of memory.
[[noreturn]] void throw_out_of_memory() {
  if (const std::new_handler handler = std::get_new_handler()) handler();
  throw std::bad_alloc();
}

/// Only an aligned range gets huge pages, so this maps extra memory and unmaps the unaligned ends.
std::byte* map_aligned(std::size_t bytes) {
  void* const mapped = mmap(nullptr, bytes + huge_page_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw_out_of_memory();
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = round_up(address, huge_page_bytes) - address;
  std::byte* const start = static_cast<std::byte*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(start + bytes, huge_page_bytes - lead);
  return start;
}

}  // namespace

MappedBuffer::MappedBuffer(MappedBuffer&& other) noexcept { *this = std::move(other); }

MappedBuffer& MappedBuffer::operator=(MappedBuffer&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
  return *this;
}

MappedBuffer::~MappedBuffer() {
  if (data_ != nullptr) munmap(data_, capacity_);
}

void MappedBuffer::grow(std::size_t bytes) {
  if (bytes <= capacity_) return;
  // The capacity is a multiple of 64 KiB, the largest base page size of any Linux port.
  const std::size_t capacity = round_up(bytes, 16 * small_page_bytes);
  std::byte* const start = map_aligned(capacity);
  if (data_ != nullptr &&
      mremap(data_, capacity_, capacity, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED) {
    munmap(start, capacity);
    throw_out_of_memory();
  }
  if (capacity >= huge_page_bytes) madvise(start, capacity, MADV_HUGEPAGE);
  data_ = start;
  capacity_ = capacity;
}

void MappedBuffer::reserve(std::size_t bytes) {
  grow(bytes);
  for (std::size_t at = size_; at < bytes; at += small_page_bytes) data_[at] = {};
}

}  // namespace orrery::detail
