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
#include "storage/row_pages.hpp"

namespace orrery::detail {

/// The way to the archetype with one type more or less.
struct Transition {
  Archetype* to;
  /// As in a Block, of the type if it is gained, and else 0.
  std::uint32_t gained_prefix;
  CellCopier shared;
};

class Archetype {
 public:
  /// `types` are in the order of their ids.
  Archetype(std::vector<const Type*> types, Arena& arena, RowPages& pages, std::size_t chunk_bytes);

  [[nodiscard]] std::span<const Type* const> types() const { return types_; }
  /// The entity's handle included.
  [[nodiscard]] std::size_t row_bytes() const { return row_bytes_; }
  /// As in a Block.
  [[nodiscard]] std::uint32_t prefix_of(const Type& type) const {
    return type.id() < prefixes_.size() ? prefixes_[type.id()] : 0;
  }
  [[nodiscard]] bool has(const Type& type) const { return prefix_of(type) != 0; }
  /// Those that hold rows.
  [[nodiscard]] std::span<const std::unique_ptr<Chunk>> chunks() const {
    return {chunks_.data(), filled_};
  }

  /// Adds as many of `count` rows as fit in one chunk, stamped `now` and with no values yet. That
  /// chunk's memory may move.
  Run append(std::size_t count, std::uint32_t now) {
    if (last_ == nullptr || last_->size + count > last_->capacity) [[unlikely]] {
      count = make_room(count);
    }
    const Run run{last_, last_->size, static_cast<std::uint32_t>(count)};
    last_->size += run.count;
    if (tracked()) [[unlikely]] {
      stamp_last(run.count, now);
    }
    return run;
  }
  /// There must be a row.
  [[nodiscard]] Run last_row() const { return {last_, last_->size - 1}; }
  /// Its values stay where they are until `free_empty_chunks`. Returns whether there is one to
  /// free.
  bool pop_row() {
    if (--last_->size != 0) [[likely]] {
      return false;
    }
    last_ = --filled_ == 0 ? nullptr : chunks_[filled_ - 1].get();
    return true;
  }
  void free_empty_chunks();

  [[nodiscard]] bool tracked() const { return !tracks_.empty(); }
  [[nodiscard]] std::span<const Track> tracks() const { return tracks_; }
  void add_track(Track track);
  void restamp(const Rebase& rebase);

  /// For the components that it shares with another, or with itself.
  [[nodiscard]] CellCopier copier_to(const Archetype& other) const;
  [[nodiscard]] const CellCopier& own_cells() const { return own_cells_; }

  /// By type id, those that have been taken.
  std::vector<std::unique_ptr<Transition>> transitions;

 private:
  /// Returns for how many there is room now.
  std::size_t make_room(std::size_t count);
  void add_chunk();
  void grow(Chunk& chunk, std::size_t rows);
  void stamp_last(std::uint32_t rows, std::uint32_t now);

  /// Of those that hold rows.
  Chunk* last_ = nullptr;
  std::vector<Track> tracks_;
  CellCopier own_cells_;
  std::vector<std::uint32_t> prefixes_;
  /// Those past the filled ones have no memory, and wait to be used again.
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::size_t filled_ = 0;
  std::vector<const Type*> types_;
  std::uint32_t row_bytes_ = sizeof(Entity);
  std::size_t full_rows_;
  Arena& arena_;
  RowPages& pages_;
};

inline Stamps* Chunk::stamps_of(Track track) const {
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    if (archetype->tracks()[i] == track) return stamps[i].get();
  }
  return nullptr;
}

}  // namespace orrery::detail
