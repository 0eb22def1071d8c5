// An archetype holds the entities that have one set of table components, in a list of chunks. All
// but its last chunk are full, with as many rows as fit `chunk_bytes`. The last one grows with the
// archetype, by moving to a larger block. So a few entities take little memory, and columns are as
// long as they can be. Which chunk a row is in depends only on its place among the rows.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "storage/arena.hpp"
#include "storage/chunk.hpp"
#include "storage/row_copier.hpp"
#include "storage/row_page_table.hpp"

namespace orrery::detail {

/// The way to the archetype with one type more or less.
struct ArchetypeEdge {
  Archetype* to;
  /// As in a Block, of the type if it is gained, and else 0.
  std::uint32_t added_column_offset;
  RowCopier copier;
};

class Archetype {
 public:
  /// `types` are in the order of their ids.
  Archetype(std::vector<const Type*> types, Arena& arena, RowPageTable& pages,
            std::size_t chunk_bytes);

  [[nodiscard]] std::span<const Type* const> types() const { return types_; }
  /// The entity's handle included.
  [[nodiscard]] std::size_t row_bytes() const { return row_bytes_; }
  /// As in a Block.
  [[nodiscard]] std::uint32_t column_offset_of(const Type& type) const {
    return type.id() < column_offsets_.size() ? column_offsets_[type.id()] : 0;
  }
  [[nodiscard]] bool has(const Type& type) const { return column_offset_of(type) != 0; }
  /// Those that hold rows.
  [[nodiscard]] std::span<const std::unique_ptr<Chunk>> chunks() const {
    return {chunks_.data(), used_chunks_};
  }

  /// Adds as many of `count` rows as fit in one chunk, stamped `now` and with no values yet. That
  /// chunk's memory may move.
  RowRange append(std::size_t count, std::uint32_t now) {
    if (last_ == nullptr || last_->size + count > last_->capacity) [[unlikely]] {
      count = make_room(count);
    }
    const RowRange range{last_, last_->size, static_cast<std::uint32_t>(count)};
    last_->size += range.count;
    if (tracked()) [[unlikely]] {
      mark_last_rows(range.count, now);
    }
    return range;
  }
  /// There must be a row.
  [[nodiscard]] RowRange last_row() const { return {last_, last_->size - 1}; }
  /// Its values stay where they are until `free_empty_chunks`. Returns whether there is one to
  /// free.
  bool pop_row() {
    if (--last_->size != 0) [[likely]] {
      return false;
    }
    last_ = --used_chunks_ == 0 ? nullptr : chunks_[used_chunks_ - 1].get();
    return true;
  }
  void free_empty_chunks();

  [[nodiscard]] bool tracked() const { return !tracked_changes_.empty(); }
  [[nodiscard]] std::span<const TrackedChange> tracked_changes() const { return tracked_changes_; }
  void track(TrackedChange change);
  void rebase_change_ticks(const ChangeTickRebase& rebase);

  /// For the components that it shares with another, or with itself.
  [[nodiscard]] RowCopier copier_to(const Archetype& other) const;
  [[nodiscard]] const RowCopier& own_copier() const { return own_copier_; }

  /// By type id, those that have been taken.
  std::vector<std::unique_ptr<ArchetypeEdge>> edges;

 private:
  /// Returns for how many there is room now.
  std::size_t make_room(std::size_t count);
  void add_chunk();
  void grow(Chunk& chunk, std::size_t rows);
  void mark_last_rows(std::uint32_t rows, std::uint32_t now);

  /// Of those that hold rows.
  Chunk* last_ = nullptr;
  std::vector<TrackedChange> tracked_changes_;
  RowCopier own_copier_;
  std::vector<std::uint32_t> column_offsets_;
  /// Those past the filled ones have no memory, and wait to be used again.
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::size_t used_chunks_ = 0;
  std::vector<const Type*> types_;
  std::uint32_t row_bytes_ = sizeof(Entity);
  std::size_t max_chunk_rows_;
  Arena& arena_;
  RowPageTable& pages_;
};

inline ChangeTicks* Chunk::change_ticks_of(TrackedChange change) const {
  for (std::size_t i = 0; i < change_ticks.size(); ++i) {
    if (archetype->tracked_changes()[i] == change) return change_ticks[i].get();
  }
  return nullptr;
}

}  // namespace orrery::detail
