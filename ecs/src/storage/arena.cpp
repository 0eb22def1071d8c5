#include "storage/arena.hpp"

#include <algorithm>

namespace orrery::detail {
namespace {

/// Less than a huge page, so that a small world stays small.
constexpr std::size_t first_slab_bytes = std::size_t{1} << 20;
constexpr std::size_t slab_bytes = std::size_t{4} << 20;

Mapping make_slab(std::size_t bytes) {
  Mapping slab;
  if (bytes > first_slab_bytes) slab.reserve(bytes);
  slab.extend(bytes);
  return slab;
}

}  // namespace

std::byte* Arena::allocate(std::size_t bytes) {
  if (gaps_by_size_.empty() || gaps_by_size_.rbegin()->first < bytes) open_slab(bytes);
  std::byte* const block = gaps_by_size_.lower_bound({bytes, nullptr})->second;
  const std::size_t left = take_gap(gaps_.find(block)) - bytes;
  if (left != 0) add_gap(block + bytes, left);
  bytes_in_use_ += bytes;
  return block;
}

void Arena::free(std::byte* block, std::size_t bytes) {
  bytes_in_use_ -= bytes;
  add_gap(block, bytes);
}

void Arena::add_gap(std::byte* start, std::size_t bytes) {
  if (const auto after = gaps_.find(start + bytes); after != gaps_.end()) bytes += take_gap(after);
  if (const auto next = gaps_.lower_bound(start); next != gaps_.begin()) {
    const auto before = std::prev(next);
    if (before->first + before->second == start) {
      start = before->first;
      bytes += take_gap(before);
    }
  }
  gaps_.emplace(start, bytes);
  gaps_by_size_.emplace(bytes, start);
}

std::size_t Arena::take_gap(Gaps::iterator gap) {
  const auto [start, bytes] = *gap;
  gaps_by_size_.erase({bytes, start});
  gaps_.erase(gap);
  return bytes;
}

void Arena::open_slab(std::size_t least_bytes) {
  const bool first = slabs_.empty();
  const std::size_t bytes = std::max(least_bytes, first ? first_slab_bytes : slab_bytes);
  const bool made_ahead = next_slab_.valid() && bytes == slab_bytes;
  const Mapping& slab = slabs_.emplace_back(made_ahead ? next_slab_.get() : make_slab(bytes));
  add_gap(slab.bytes().data(), bytes);
  if (first || next_slab_.valid()) return;
  next_slab_ = std::async(std::launch::async, make_slab, slab_bytes);
}

}  // namespace orrery::detail
