// The memory of chunks. It is cut from slabs of huge pages, since a loop over many columns would
// otherwise spend its time on address translation. Chunks come in every size as they grow, so a
// request gets the smallest gap that fits, and gaps that touch are joined. Slabs go back to the
// system with the world.
#pragma once

#include <cstddef>
#include <future>
#include <map>
#include <memory_resource>
#include <set>
#include <vector>

#include "orrery/detail/mapped_buffer.hpp"

namespace orrery::detail {

class Arena {
 public:
  /// `bytes` is a multiple of 64, and the block is aligned to that.
  [[nodiscard]] std::byte* allocate(std::size_t bytes);
  void free(std::byte* block, std::size_t bytes);

  [[nodiscard]] std::size_t bytes_in_use() const { return bytes_in_use_; }

 private:
  using FreeBlocks = std::pmr::map<std::byte*, std::size_t>;

  void add_slab(std::size_t min_bytes);
  void add_free_block(std::byte* start, std::size_t bytes);
  /// Returns its size.
  std::size_t take_free_block(FreeBlocks::iterator free_block);

  std::vector<MappedBuffer> slabs_;
  /// A huge page's first touch can stall, so another thread makes the next slab ahead of need.
  std::future<MappedBuffer> next_slab_;
  std::size_t bytes_in_use_ = 0;
  std::pmr::unsynchronized_pool_resource nodes_;
  FreeBlocks free_blocks_{&nodes_};
  std::pmr::set<std::pair<std::size_t, std::byte*>> free_blocks_by_size_{&nodes_};
};

}  // namespace orrery::detail
