#pragma once

#include <vector>

#include "watch/sheet.hpp"

namespace orrery::server {

/// What a sweep found. It never changes, and needs the world only for sparse components, so a view
/// of table components can be cut from it later, on another thread.
class Haul {
 public:
  /// From a stretch of the chunks, net by net, so that a net's rows lie together.
  struct alignas(64) Shard {
    Sheet sheet;
    /// Of each row, if some net keeps only the nearest.
    std::vector<double> distances;
    /// Where each net's rows end.
    std::vector<std::uint32_t> ends;
  };

  /// `nearest` has each net's, and `row_bytes` is what the shards take for a row.
  Haul(const World& world, std::vector<Shard> shards, std::vector<std::uint32_t> nearest,
       std::size_t row_bytes, Budget& budget);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// How many entities a net keeps.
  [[nodiscard]] std::size_t count(std::size_t net) const;
  /// Those, for the reader, in the order of storage, which changes little from frame to frame.
  [[nodiscard]] std::vector<Entity> tickets(std::size_t net) const;
  [[nodiscard]] const SheetReader& reader() const { return reader_; }

 private:
  [[nodiscard]] std::size_t hits(std::size_t net) const;

  std::vector<Shard> shards_;
  std::vector<std::uint32_t> nearest_;
  SheetReader reader_;
  std::size_t bytes_ = 0;
  Lease lease_;
};

}  // namespace orrery::server
