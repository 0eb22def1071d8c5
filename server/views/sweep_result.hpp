#pragma once

#include <algorithm>
#include <vector>

#include "views/column_batch.hpp"

namespace orrery::server {

/// What a sweep found. It is immutable and needs the world only for fields that are not batched, so
/// a view of batched fields can be read from it later, on another thread.
class SweepResult {
 public:
  /// The hits in one range of chunks, sorted by query.
  struct alignas(64) Shard {
    ColumnBatch batch;
    /// Each row's squared distance. Empty unless some query keeps only the nearest.
    std::vector<double> distances;
    /// Where each query's rows end.
    std::vector<std::uint32_t> ends;
  };

  /// `nearest` has each query's limit, and `row_bytes` is the memory that one row takes.
  SweepResult(const World& world, std::vector<Shard> shards, std::vector<std::uint32_t> nearest,
              std::size_t row_bytes, Budget& budget)
      : shards_(std::move(shards)),
        nearest_(std::move(nearest)),
        reader_(world, batches_of(shards_)) {
    for (const Shard& shard : shards_) bytes_ += shard.batch.size() * row_bytes;
    lease_ = budget.overdraw(bytes_);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// How many entities a query found.
  [[nodiscard]] std::size_t hits(std::size_t query) const {
    std::size_t rows = 0;
    for (const Shard& shard : shards_) rows += shard.ends[query] - first_row(shard, query);
    return rows;
  }
  /// How many entities a query keeps.
  [[nodiscard]] std::size_t count(std::size_t query) const {
    return nearest_[query] == 0 ? hits(query) : std::min<std::size_t>(hits(query), nearest_[query]);
  }

  /// The rows that a query keeps, in storage order, which changes little from frame to frame.
  [[nodiscard]] std::vector<RowRef> rows(std::size_t query) const {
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

  [[nodiscard]] const BatchReader& reader() const { return reader_; }

 private:
  static std::vector<const ColumnBatch*> batches_of(std::span<const Shard> shards) {
    std::vector<const ColumnBatch*> batches(shards.size());
    std::ranges::transform(shards, batches.begin(),
                           [](const Shard& shard) { return &shard.batch; });
    return batches;
  }

  static std::uint32_t first_row(const Shard& shard, std::size_t query) {
    return query == 0 ? 0 : shard.ends[query - 1];
  }

  std::vector<Shard> shards_;
  std::vector<std::uint32_t> nearest_;
  BatchReader reader_;
  std::size_t bytes_ = 0;
  Lease lease_;
};

}  // namespace orrery::server
