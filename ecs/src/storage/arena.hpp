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

#include "orrery/detail/mapping.hpp"

namespace orrery::detail {

class Arena {
 public:
  /// `bytes` is a multiple of 64, and the block is aligned to that.
  [[nodiscard]] std::byte* allocate(std::size_t bytes);
  void free(std::byte* block, std::size_t bytes);

  [[nodiscard]] std::size_t bytes_in_use() const { return bytes_in_use_; }

 private:
  using Gaps = std::pmr::map<std::byte*, std::size_t>;

  void open_slab(std::size_t least_bytes);
  void add_gap(std::byte* start, std::size_t bytes);
  /// Returns its size.
  std::size_t take_gap(Gaps::iterator gap);

  std::vector<Mapping> slabs_;
  /// A huge page's first touch can stall, so another thread makes the next slab ahead of need.
  std::future<Mapping> next_slab_;
  std::size_t bytes_in_use_ = 0;
  std::pmr::unsynchronized_pool_resource nodes_;
  Gaps gaps_{&nodes_};
  std::pmr::set<std::pair<std::size_t, std::byte*>> gaps_by_size_{&nodes_};
};

}  // namespace orrery::detail
