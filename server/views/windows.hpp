// A pass over the world goes a window of rows at a time, so that what it notes of them stays in the
// cache.
#pragma once

#include <algorithm>
#include <cstdint>
#include <orrery/host/compiled_query.hpp>
#include <span>

namespace orrery::server {

constexpr std::uint32_t window_rows = 1024;
/// A pass is cut into at most so many shards. Every view visits every shard, so more would cost the
/// views more than they save the pass.
constexpr std::size_t max_shards = 8;

template <class Visit>
void each_window(const host::CompiledQuery& compiled, const host::ChunkView& chunk, Visit visit) {
  compiled.each_run(chunk, [&](const host::ChunkView& run) {
    for (std::uint32_t first = 0; first < run.size(); first += window_rows) {
      visit(run.subview(first, std::min(window_rows, run.size() - first)));
    }
  });
}

inline Selector with_axes(Selector selector, std::span<const FieldRef> axes) {
  for (const FieldRef& axis : axes) selector.all_of.push_back({axis.type});
  return selector;
}

}  // namespace orrery::server
