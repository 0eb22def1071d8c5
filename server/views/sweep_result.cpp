#include "views/sweep_result.hpp"

#include <algorithm>

namespace orrery::server {
namespace {

std::vector<const ColumnBatch*> batches_of(std::span<const SweepResult::Shard> shards) {
  std::vector<const ColumnBatch*> batches(shards.size());
  std::ranges::transform(shards, batches.begin(), [](const auto& shard) { return &shard.batch; });
  return batches;
}

std::uint32_t first_row(const SweepResult::Shard& shard, std::size_t query) {
  return query == 0 ? 0 : shard.ends[query - 1];
}

}  // namespace

SweepResult::SweepResult(const World& world, std::vector<Shard> shards,
                         std::vector<std::uint32_t> nearest, std::size_t row_bytes, Budget& budget)
    : shards_(std::move(shards)),
      nearest_(std::move(nearest)),
      reader_(world, batches_of(shards_)) {
  for (const Shard& shard : shards_) bytes_ += shard.batch.size() * row_bytes;
  lease_ = budget.overdraw(bytes_);
}

std::size_t SweepResult::hits(std::size_t query) const {
  std::size_t rows = 0;
  for (const Shard& shard : shards_) rows += shard.ends[query] - first_row(shard, query);
  return rows;
}

std::size_t SweepResult::count(std::size_t query) const {
  return nearest_[query] == 0 ? hits(query) : std::min<std::size_t>(hits(query), nearest_[query]);
}

std::vector<RowRef> SweepResult::rows(std::size_t query) const {
  const std::size_t kept = count(query);
  const bool too_many = hits(query) > kept;
  std::vector<RowRef> all;
  all.reserve(hits(query));
  std::vector<std::pair<double, Entity>> ranks;
  for (std::uint32_t number = 0; number < shards_.size(); ++number) {
    const Shard& shard = shards_[number];
    for (std::uint32_t row = first_row(shard, query); row < shard.ends[query]; ++row) {
      all.push_back({number, row});
      if (too_many) ranks.emplace_back(shard.distances[row], reader_.entity_of(all.back()));
    }
  }
  if (!too_many) return all;

  auto sorted = ranks;
  const auto last_kept = sorted.begin() + static_cast<std::ptrdiff_t>(kept) - 1;
  std::ranges::nth_element(sorted, last_kept);
  std::vector<RowRef> nearest;
  nearest.reserve(kept);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (ranks[i] <= *last_kept) nearest.push_back(all[i]);
  }
  return nearest;
}

}  // namespace orrery::server
