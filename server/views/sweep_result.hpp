#pragma once

#include <vector>

#include "views/column_batch.hpp"

namespace orrery::server {

/// What a sweep found. It is immutable and needs the world only for sparse components, so a view of
/// table components can be read from it later, on another thread.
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
              std::size_t row_bytes, Budget& budget);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// How many entities a query keeps.
  [[nodiscard]] std::size_t count(std::size_t query) const;
  /// The rows that a query keeps, in storage order, which changes little from frame to frame.
  [[nodiscard]] std::vector<RowRef> rows(std::size_t query) const;
  [[nodiscard]] const BatchReader& reader() const { return reader_; }

 private:
  [[nodiscard]] std::size_t hits(std::size_t query) const;

  std::vector<Shard> shards_;
  std::vector<std::uint32_t> nearest_;
  BatchReader reader_;
  std::size_t bytes_ = 0;
  Lease lease_;
};

}  // namespace orrery::server
