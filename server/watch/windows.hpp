// A pass over the world goes a window of rows at a time, so that what it notes of them stays in the
// cache.
#pragma once

#include <algorithm>
#include <cstdint>
#include <orrery/detail/survey.hpp>
#include <span>

namespace orrery::server {

constexpr std::uint32_t window_rows = 1024;
/// A pass is cut into at most so many shards. Every view visits every shard, so more would cost the
/// views more than they save the pass.
constexpr std::size_t most_shards = 8;

template <class Visit>
void each_window(const detail::Sieve& sieve, const detail::Block& chunk, Visit visit) {
  sieve.each_run(chunk, [&](const detail::Job& run) {
    for (detail::Job window = run; window.begin < run.end; window.begin = window.end) {
      window.end = std::min(window.begin + window_rows, run.end);
      visit(window);
    }
  });
}

inline std::span<const Entity> entities_of(const detail::Job& window) {
  return {window.block->entities() + window.begin, window.end - window.begin};
}

inline Selector with_axes(Selector selector, std::span<const FieldRef> axes) {
  for (const FieldRef& axis : axes) selector.all_of.push_back({axis.type});
  return selector;
}

}  // namespace orrery::server
