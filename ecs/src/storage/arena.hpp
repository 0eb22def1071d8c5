#pragma once

#include <cstddef>
#include <future>
#include <map>
#include <memory_resource>
#include <set>
#include <vector>

#include "orrery/detail/mapped_buffer.hpp"

namespace orrery::detail {

/// Allocates the memory of chunks from slabs of huge pages, since a loop over many columns would
/// otherwise spend its time on address translation. Growing chunks come in every size, so
/// allocation is best-fit, and adjacent free blocks are merged. Slabs return to the system only
/// when the world is destroyed.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// `bytes` must be a multiple of 64, and the block is aligned to 64 bytes.
  [[nodiscard]] std::byte* allocate(std::size_t bytes);
  void free(std::byte* block, std::size_t bytes);
  /// Allocates from this memory too, unless it is no more than a small world starts with.
  void adopt(MappedBuffer slab);

  [[nodiscard]] std::size_t bytes_in_use() const { return bytes_in_use_; }
  [[nodiscard]] bool contains(const void* address) const;

 private:
  using FreeBlocks = std::pmr::map<std::byte*, std::size_t>;

  void add_slab(std::size_t min_bytes);
  void add_slab(MappedBuffer memory);
  void add_free_block(std::byte* start, std::size_t bytes);
  /// Removes the block from the free lists, and returns its size.
  std::size_t take_free_block(FreeBlocks::iterator free_block);

  std::vector<MappedBuffer> slabs_;
  /// The first touch of a huge page can stall, so another thread prepares the next slab in advance.
  std::future<MappedBuffer> next_slab_;
  std::size_t bytes_in_use_ = 0;
  std::pmr::unsynchronized_pool_resource nodes_;
  FreeBlocks free_blocks_{&nodes_};
  std::pmr::set<std::pair<std::size_t, std::byte*>> free_blocks_by_size_{&nodes_};
};

}  // namespace orrery::detail
