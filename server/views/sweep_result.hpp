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
  [[nodiscard]] std::vector<RowRef> rows(std::size_t query) const;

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

  void drop_farthest(std::size_t query, std::vector<RowRef>& rows) const;

  std::vector<Shard> shards_;
  std::vector<std::uint32_t> nearest_;
  BatchReader reader_;
  std::size_t bytes_ = 0;
  Lease lease_;
};

}  // namespace orrery::server
