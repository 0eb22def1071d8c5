// A region's entities are scattered in memory, and fetching one's fields later costs some fifty
// times as much as scanning it. So the scan that finds them copies their fields as it goes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <orrery/host/chunk_view.hpp>
#include <span>
#include <vector>

#include "views/capture.hpp"

namespace orrery::server {

/// Whether batches copy the field. Any other is read from the world, since a sweep's memory is
/// bounded by its rows' fixed size.
inline bool is_batched(const FieldRef& field) {
  return field.type->kind() == Kind::component && field.field().type() < FieldType::string;
}

/// Whether a sweep copies all that the read asks for, so that it needs the world no further.
inline bool is_all_in_batches(const QueryRead& read) {
  return read.relations.empty() &&
         std::ranges::all_of(read.projection, [](const ComponentFields& component) {
           return component.type->kind() == Kind::component &&
                  std::ranges::all_of(component.fields, is_batched);
         });
}

/// Some entities, and a copy of some fields of their table components.
class ColumnBatch {
 public:
  /// Empties the batch, keeping its memory if it can. `projection` has only batched fields.
  void reset(std::span<const ComponentFields> projection);
  void append(const host::ChunkView& window, std::span<const std::uint32_t> rows);
  /// Replaces the contents with those rows of another batch, which has the same projection.
  void assign(const ColumnBatch& from, std::span<const std::uint32_t> rows);
  /// Starts to load some rows into the cache.
  void prefetch(std::size_t first, std::size_t end) const;
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(entities_.size()); }

 private:
  friend class BatchReader;

  struct ComponentCopy {
    ComponentFields component;
    std::vector<std::uint8_t> present;
    std::vector<Column> columns;
  };

  std::vector<Entity> entities_;
  std::vector<ComponentCopy> copies_;
};

/// A row of one of a reader's batches.
struct RowRef {
  std::uint32_t batch;
  std::uint32_t row;
};

/// Reads batched fields from batches that have the same ones, and other fields from the world.
class BatchReader {
 public:
  BatchReader(const World& world, std::vector<const ColumnBatch*> batches)
      : world_(world), batches_(std::move(batches)) {}

  [[nodiscard]] Entity entity_of(RowRef ref) const {
    return batches_[ref.batch]->entities_[ref.row];
  }
  [[nodiscard]] std::vector<Entity> entities_of(std::span<const RowRef> refs) const;
  [[nodiscard]] bool has(RowRef ref, const Type& type) const;
  [[nodiscard]] Column gather(std::span<const RowRef> refs, const FieldRef& field) const;

 private:
  [[nodiscard]] std::size_t index_of(const Type& type) const;

  const World& world_;
  std::vector<const ColumnBatch*> batches_;
};

}  // namespace orrery::server
