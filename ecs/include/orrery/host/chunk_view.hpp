#pragma once

#include <cstdint>
#include <span>

#include "orrery/detail/chunk_header.hpp"
#include "orrery/selector.hpp"

namespace orrery::host {

using detail::ColumnView;

/// Consecutive rows of one chunk, whose columns are read in place. Rows are numbered from the
/// view's first. A view is valid until the world changes.
class ChunkView {
 public:
  [[nodiscard]] std::uint32_t size() const { return end_ - begin_; }
  /// How many of the chunk's rows follow the view's last.
  [[nodiscard]] std::uint32_t rows_after() const { return chunk_->size - end_; }
  [[nodiscard]] ChunkView subview(std::uint32_t first, std::uint32_t count) const {
    return {chunk_, begin_ + first, begin_ + first + count};
  }

  [[nodiscard]] std::span<const Entity> entities() const {
    return {chunk_->entities() + begin_, size()};
  }
  [[nodiscard]] ColumnView id_column() const {
    return {reinterpret_cast<std::byte*>(chunk_->entities() + begin_), sizeof(Entity)};
  }
  /// Whether the rows have this table component.
  [[nodiscard]] bool has(const Type& type) const { return chunk_->columns(type) != nullptr; }
  /// A field's values, which are only to be read. The rows must have the field's table component,
  /// and the field must not be compound: World::gather reads those.
  [[nodiscard]] ColumnView column(const FieldRef& field) const;

 private:
  friend class CompiledQuery;

  ChunkView(const detail::ChunkHeader* chunk, std::uint32_t begin, std::uint32_t end)
      : chunk_(chunk), begin_(begin), end_(end) {}

  const detail::ChunkHeader* chunk_;
  std::uint32_t begin_;
  std::uint32_t end_;
};

}  // namespace orrery::host
