#include "storage/arena.hpp"

#include <algorithm>

// LeakSanitizer does not look in mapped memory unless it is told to, and would take what components
// own for leaks. Both functions are null in a program without it.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer's names.
extern "C" [[gnu::weak]] void __lsan_register_root_region(const void* start, std::size_t bytes);
extern "C" [[gnu::weak]] void __lsan_unregister_root_region(const void* start, std::size_t bytes);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace orrery::detail {
namespace {

/// The first slab is smaller than a huge page, so that a small world takes little memory.
constexpr std::size_t first_slab_bytes = std::size_t{1} << 20;
constexpr std::size_t slab_bytes = std::size_t{4} << 20;

MappedBuffer make_slab(std::size_t bytes) {
  MappedBuffer slab;
  if (bytes > first_slab_bytes) slab.reserve(bytes);
  slab.extend(bytes);
  return slab;
}

/// A slab that could not be made ahead is tried again here, where the host sees what a failure
/// interrupts.
MappedBuffer take_slab(std::future<MappedBuffer>& ahead) try {
  return ahead.get();
} catch (const std::bad_alloc&) {
  return make_slab(slab_bytes);
}

}  // namespace

Arena::~Arena() {
  if (__lsan_unregister_root_region == nullptr) return;
  for (const MappedBuffer& slab : slabs_) {
    __lsan_unregister_root_region(slab.bytes().data(), slab.bytes().size());
  }
}

std::byte* Arena::allocate(std::size_t bytes) {
  if (free_blocks_by_size_.empty() || free_blocks_by_size_.rbegin()->first < bytes) add_slab(bytes);
  std::byte* const block = free_blocks_by_size_.lower_bound({bytes, nullptr})->second;
  const std::size_t left = take_free_block(free_blocks_.find(block)) - bytes;
  if (left != 0) add_free_block(block + bytes, left);
  bytes_in_use_ += bytes;
  return block;
}

void Arena::free(std::byte* block, std::size_t bytes) {
  bytes_in_use_ -= bytes;
  add_free_block(block, bytes);
}

void Arena::adopt(MappedBuffer slab) {
  if (slab.bytes().size() > first_slab_bytes) add_slab(std::move(slab));
}

bool Arena::contains(const void* address) const {
  return std::ranges::any_of(slabs_, [&](const MappedBuffer& slab) {
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(slab.bytes().data()) <
           slab.bytes().size();
  });
}

void Arena::add_free_block(std::byte* start, std::size_t bytes) {
  if (const auto after = free_blocks_.find(start + bytes); after != free_blocks_.end())
    bytes += take_free_block(after);
  if (const auto next = free_blocks_.lower_bound(start); next != free_blocks_.begin()) {
    const auto before = std::prev(next);
    if (before->first + before->second == start) {
      start = before->first;
      bytes += take_free_block(before);
    }
  }
  free_blocks_.emplace(start, bytes);
  free_blocks_by_size_.emplace(bytes, start);
}

std::size_t Arena::take_free_block(FreeBlocks::iterator free_block) {
  const auto [start, bytes] = *free_block;
  free_blocks_by_size_.erase({bytes, start});
  free_blocks_.erase(free_block);
  return bytes;
}

void Arena::add_slab(std::size_t min_bytes) {
  const bool first = slabs_.empty();
  const std::size_t bytes = std::max(min_bytes, first ? first_slab_bytes : slab_bytes);
  const bool made_ahead = next_slab_.valid() && bytes == slab_bytes;
  add_slab(made_ahead ? take_slab(next_slab_) : make_slab(bytes));
}

void Arena::add_slab(MappedBuffer memory) {
  const MappedBuffer& slab = slabs_.emplace_back(std::move(memory));
  if (__lsan_register_root_region != nullptr) {
    __lsan_register_root_region(slab.bytes().data(), slab.bytes().size());
  }
  add_free_block(slab.bytes().data(), slab.bytes().size());
  if (slab.bytes().size() <= first_slab_bytes || next_slab_.valid()) return;
  // It is deferred only if no thread can be started.
  next_slab_ = std::async(std::launch::async | std::launch::deferred, make_slab, slab_bytes);
}

}  // namespace orrery::detail
