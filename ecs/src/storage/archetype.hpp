#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "storage/arena.hpp"
#include "storage/chunk.hpp"
#include "storage/row_copier.hpp"
#include "storage/row_page_table.hpp"

namespace orrery::detail {

/// An edge of the archetype graph, which leads to the archetype with one component added or
/// removed.
struct ArchetypeEdge {
  Archetype* to;
  /// The column offset of the added component in `to`, or 0 if the edge removes a component.
  std::uint32_t added_column_offset;
  const RowCopier* copier;
};

/// Stores the entities that have one set of table components, in a list of chunks.
///
/// Every chunk but the last is full, with as many rows as fit `chunk_bytes`. The last chunk grows
/// by moving to a larger block, so a few entities take little memory and columns are as long as
/// possible. A row's chunk depends only on the row's index in the archetype.
class Archetype {
 public:
  /// `types` must be sorted by id.
  Archetype(std::vector<const Type*> types, Arena& arena, RowPageTable& pages,
            std::size_t chunk_bytes);
  Archetype(const Archetype&) = delete;
  Archetype& operator=(const Archetype&) = delete;
  ~Archetype();

  [[nodiscard]] std::span<const Type* const> types() const { return types_; }
  /// The bytes of one row, including the entity handle.
  [[nodiscard]] std::size_t row_bytes() const { return row_bytes_; }
  /// Returns the component's column offset (see column_at), or 0 if the archetype lacks it.
  [[nodiscard]] std::uint32_t column_offset_of(const Type& type) const {
    return type.id() < column_offsets_.size() ? column_offsets_[type.id()] : 0;
  }
  [[nodiscard]] bool has(const Type& type) const { return column_offset_of(type) != 0; }
  /// The chunks that hold rows.
  [[nodiscard]] std::span<const std::unique_ptr<Chunk>> chunks() const {
    return {chunks_.data(), used_chunks_};
  }

  /// Appends as many of `count` rows as fit in one chunk. The rows get the change tick `now`, and
  /// their values must be written before they are read. The chunk's memory may move.
  RowRange append(std::size_t count, std::uint32_t now) {
    if (last_ == nullptr || last_->size + count > last_->capacity) [[unlikely]] {
      count = make_room(count);
    }
    const RowRange range{last_, last_->size, static_cast<std::uint32_t>(count)};
    last_->size += range.count;
    if (prepares_rows_) [[unlikely]] {
      prepare_last_rows(range.count, now);
    }
    return range;
  }
  /// The archetype must not be empty.
  [[nodiscard]] RowRange last_row() const { return {last_, last_->size - 1}; }
  /// Removes rows from the end of the last chunk. Their values stay readable until `trim`. Returns
  /// whether that has anything to do.
  bool pop_row(std::uint32_t count = 1) {
    last_->size -= count;
    if (last_->size != 0) [[likely]] {
      return !owners_.empty();
    }
    last_ = --used_chunks_ == 0 ? nullptr : chunks_[used_chunks_ - 1].get();
    return true;
  }
  /// Destroys the values of removed rows, and frees the chunks that are empty.
  void trim();

  [[nodiscard]] bool tracked() const { return !tracked_changes_.empty(); }
  [[nodiscard]] std::span<const TrackedChange> tracked_changes() const { return tracked_changes_; }
  void track(TrackedChange change);
  void rebase_change_ticks(const ChangeTickRebase& rebase);

  /// Returns a copier for the components that this archetype shares with `other`, which may be
  /// itself.
  [[nodiscard]] const RowCopier& copier_to(const Archetype& other);
  [[nodiscard]] const RowCopier& own_copier() const { return own_copier_; }

  /// The edges that have been used so far, indexed by the id of the type that is added or removed.
  std::vector<std::unique_ptr<ArchetypeEdge>> edges;
  /// Is new each time that the graph lists the archetype, and 0 while it is unlisted.
  std::uint64_t listing = 0;

 private:
  /// Makes room at the end for up to `count` rows in one chunk, and returns how many fit.
  std::size_t make_room(std::size_t count);
  [[nodiscard]] RowCopier make_copier(const Archetype& to) const;
  void add_chunk();
  void grow(Chunk& chunk, std::size_t rows);
  void move_to_block(Chunk& chunk, std::byte* data, std::size_t capacity);
  void prepare_last_rows(std::uint32_t rows, std::uint32_t now);
  void destroy_rows_from(Chunk& chunk, std::uint32_t first) const;

  /// The last chunk that holds rows, or null.
  Chunk* last_ = nullptr;
  /// Whether a new row needs a change tick, or a value constructed.
  bool prepares_rows_ = false;
  std::vector<TrackedChange> tracked_changes_;
  /// The components that own memory.
  std::vector<const Type*> owners_;
  RowCopier own_copier_;
  std::vector<std::uint32_t> column_offsets_;
  /// The chunks after the first `used_chunks_` have no memory, and are kept for reuse.
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::size_t used_chunks_ = 0;
  std::vector<const Type*> types_;
  std::map<const Archetype*, RowCopier> copiers_;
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
