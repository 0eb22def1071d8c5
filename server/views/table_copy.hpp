// A read of many rows would hold up the tick for far longer than a snapshot, if the tick thread
// made its answer. So the workers only copy columns, as they do for a snapshot, and an encoder
// makes the answer from that copy.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "views/capture.hpp"
#include "views/copy_buffers.hpp"
#include "views/matches.hpp"

namespace orrery::server {

/// For fewer rows than this, a frame or a hash gains nothing by a copy.
constexpr std::size_t min_copied_rows = 16'384;

/// Consecutive rows of one segment of a TableCopy.
struct RowRun {
  std::uint32_t segment = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 1;
};

/// Some components and relations of some entities, in a segment for each chunk that they were in.
/// It is immutable and does not need the world, so any number of threads may read it.
class TableCopy {
 public:
  /// A sparse component or a relation, for those of a segment's rows that have it, or else a table
  /// component, for all of them.
  struct Part {
    const ComponentFields* named = nullptr;
    /// The row of each value, in order. Empty for a table component.
    std::vector<std::uint32_t> rows{};
    /// The target of each value of a relation.
    std::vector<Entity> targets{};
    /// The first value of each field, in the buffer or in one of `columns`.
    std::vector<const void*> cells{};
    std::vector<Column> columns{};

    /// The index of the run's first value, and their number.
    [[nodiscard]] std::pair<std::size_t, std::size_t> values_of(RowRun run) const;
    [[nodiscard]] Scalar value(std::size_t field, std::size_t index) const;
  };

  struct Segment {
    std::span<const Entity> entities;
    /// In the order of the projection. A part has at least one value.
    std::vector<Part> parts;
    std::vector<Lease> leases;

    [[nodiscard]] const Part* find(const Type& type) const;
  };

  /// The size of the buffer that the copy needs. Fields that are not batched are held elsewhere.
  static std::size_t buffer_bytes(const Matches& matches,
                                  std::span<const ComponentFields> projection);

  /// Copies on all workers. What is not in the buffer is charged to the budget.
  TableCopy(const StateMachine& state, const Matches& matches,
            std::vector<ComponentFields> projection, CopyBuffers::Buffer buffer, Budget& budget);
  TableCopy(const TableCopy&) = delete;
  TableCopy& operator=(const TableCopy&) = delete;

  [[nodiscard]] std::span<const Segment> segments() const { return segments_; }
  /// A run for each segment.
  [[nodiscard]] std::vector<RowRun> all_rows() const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  class SegmentCopier;

  std::vector<ComponentFields> projection_;
  CopyBuffers::Buffer buffer_;
  std::vector<Segment> segments_;
  std::atomic<std::size_t> bytes_ = 0;
};

/// Whether a TableCopy suits these fields. It would walk a value again for each path into it.
bool can_copy_tables(std::span<const ComponentFields> projection);

}  // namespace orrery::server
