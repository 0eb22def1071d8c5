#include "views/sweep_result.hpp"

#include <array>
#include <bit>

namespace orrery::server {
namespace {

/// Returns the `kept`th smallest of the distances, which are not negative. A histogram first
/// narrows the choice to a few, since comparing all of them mispredicts most branches.
double nth_smallest(std::span<const double> distances, std::size_t kept) {
  // The bits of such doubles have the same order. A bucket is 1/64 of a power of two, and the first
  // holds the farthest.
  constexpr std::uint64_t buckets = 256;
  constexpr int bucket_shift = 46;
  const auto bits_of = [](double distance) { return std::bit_cast<std::uint64_t>(distance); };
  std::uint64_t farthest = 0;
  for (const double distance : distances) farthest = std::max(farthest, bits_of(distance));
  const auto bucket_of = [&](double distance) {
    return std::min((farthest - bits_of(distance)) >> bucket_shift, buckets - 1);
  };
  std::array<std::uint32_t, buckets> counts{};
  for (const double distance : distances) ++counts[bucket_of(distance)];

  std::size_t surplus = distances.size() - kept;
  std::size_t border = 0;
  for (; counts[border] <= surplus; ++border) surplus -= counts[border];
  std::vector<double> close_calls;
  close_calls.reserve(counts[border]);
  for (const double distance : distances) {
    if (bucket_of(distance) == border) close_calls.push_back(distance);
  }
  const auto nth = close_calls.end() - 1 - static_cast<std::ptrdiff_t>(surplus);
  std::ranges::nth_element(close_calls, nth);
  return *nth;
}

}  // namespace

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
  if (nearest_[query] != 0 && all.size() > nearest_[query]) keep_nearest(query, all);
  return all;
}

void SweepResult::keep_nearest(std::size_t query, std::vector<RowRef>& rows) const {
  std::vector<double> distances;
  distances.reserve(rows.size());
  for (const Shard& shard : shards_) {
    distances.insert(distances.end(), shard.distances.begin() + first_row(shard, query),
                     shard.distances.begin() + shard.ends[query]);
  }
  const std::size_t wanted = nearest_[query];
  const double limit = nth_smallest(distances, wanted);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[kept] = rows[i];
    kept += distances[i] <= limit ? 1 : 0;
  }
  rows.resize(kept);
  if (kept == wanted) return;

  // Of the rows that tie at the limit, the lower ids stay.
  const auto ties = [&](RowRef ref) { return shards_[ref.batch].distances[ref.row] == limit; };
  std::vector<Entity> tied;
  for (const RowRef ref : rows) {
    if (ties(ref)) tied.push_back(reader_.entity_of(ref));
  }
  const auto first_dropped = tied.end() - static_cast<std::ptrdiff_t>(kept - wanted);
  std::ranges::nth_element(tied, first_dropped);
  std::erase_if(rows,
                [&](RowRef ref) { return ties(ref) && reader_.entity_of(ref) >= *first_dropped; });
}

}  // namespace orrery::server
