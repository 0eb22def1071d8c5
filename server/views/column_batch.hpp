// The entities of a region lie all over memory, and fetching one's fields costs some fifty times
// what passing over it does. So the pass that finds them copies their fields as it goes.
#pragma once

#include <cstdint>
#include <orrery/host/chunk_view.hpp>
#include <span>
#include <vector>

#include "views/capture.hpp"

namespace orrery::server {

/// Some entities, and a copy of some fields of their table components.
class ColumnBatch {
 public:
  /// Empties it, but keeps its memory if it can. The parts are of table components.
  void reset(std::span<const ComponentFields> parts);
  void append(const host::ChunkView& window, std::span<const std::uint32_t> rows);
  /// Becomes those rows of another batch, which has the same parts.
  void assign(const ColumnBatch& from, std::span<const std::uint32_t> rows);
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(entities_.size()); }

 private:
  friend class BatchReader;

  struct Copy {
    ComponentFields part;
    std::vector<std::uint8_t> present;
    std::vector<Column> columns;
  };

  std::vector<Entity> entities_;
  std::vector<Copy> copies_;
};

/// A row of one of a reader's batches.
struct RowRef {
  std::uint32_t batch;
  std::uint32_t row;
};

/// Reads table components from batches that have the same fields, and sparse ones from the world.
class BatchReader {
 public:
  BatchReader(const World& world, std::vector<const ColumnBatch*> batches)
      : world_(world), batches_(std::move(batches)) {}

  [[nodiscard]] Entity entity_of(RowRef ref) const {
    return batches_[ref.batch]->entities_[ref.row];
  }
  [[nodiscard]] std::vector<Entity> entities_of(std::span<const RowRef> refs) const;
  [[nodiscard]] bool has(RowRef ref, const Type& type) const;
  [[nodiscard]] Column gather(std::span<const RowRef> refs, FieldRef field) const;

 private:
  [[nodiscard]] std::size_t copy_of(const Type& type) const;

  const World& world_;
  std::vector<const ColumnBatch*> batches_;
};

}  // namespace orrery::server
