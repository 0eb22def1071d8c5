// A scan of the world handles a window of rows at a time, so that its scratch data stays cached.
#pragma once

#include <algorithm>
#include <cstdint>
#include <orrery/host/compiled_query.hpp>
#include <span>

namespace orrery::server {

constexpr std::uint32_t window_rows = 1024;
/// The most shards of one scan. Every view visits every shard, so more would cost the views more
/// than they would save the scan.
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
