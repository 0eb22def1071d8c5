#include "views/sweep_result.hpp"

#include "views/nearest.hpp"

namespace orrery::server {

std::vector<RowRef> SweepResult::rows(std::size_t query) const {
  std::vector<RowRef> all(hits(query));
  RowRef* next = all.data();
  for (std::uint32_t number = 0; number < shards_.size(); ++number) {
    const Shard& shard = shards_[number];
    // The caller reads these short runs next, and each would start with a cache miss.
    shard.batch.prefetch(first_row(shard, query), shard.ends[query]);
    for (std::uint32_t row = first_row(shard, query), end = shard.ends[query]; row < end; ++row) {
      *next++ = {number, row};
    }
  }
  if (nearest_[query] != 0 && all.size() > nearest_[query]) drop_farthest(query, all);
  return all;
}

void SweepResult::drop_farthest(std::size_t query, std::vector<RowRef>& rows) const {
  std::vector<double> distances;
  distances.reserve(rows.size());
  for (const Shard& shard : shards_) {
    distances.insert(distances.end(), shard.distances.begin() + first_row(shard, query),
                     shard.distances.begin() + shard.ends[query]);
  }
  keep_nearest(rows, distances, nearest_[query],
               [this](RowRef ref) { return reader_.entity_of(ref); });
}

}  // namespace orrery::server
