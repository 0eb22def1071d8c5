// An archetype holds the entities that have one set of table components, in a list of chunks. All
// but its last chunk are full. A chunk is also a job, so chunks start small and grow: a few
// entities take little memory, a few thousand spread over the workers, and millions stream through
// long columns. The n-th chunk's size depends only on the width of a row and on `chunk_bytes`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "orrery/detail/block.hpp"
#include "schema/layout.hpp"
#include "storage/arena.hpp"
#include "storage/change_clock.hpp"

namespace orrery::detail {

class Archetype;

/// Something that a reader follows, and for which rows are therefore stamped.
struct Track {
  enum class Of : std::uint8_t { changes, additions };

  const Type* type;
  Of of;

  friend bool operator==(const Track&, const Track&) = default;
};

struct Stamps {
  std::vector<std::uint32_t> rows;
  /// No row's is later.
  std::uint32_t newest = ChangeClock::long_ago;

  void mark(std::uint32_t row, std::uint32_t count, std::uint32_t now) {
    std::fill_n(rows.begin() + row, count, now);
    newest = now;
  }
};

struct Chunk : Block {
  Archetype* archetype = nullptr;
  std::size_t bytes = 0;
  /// One for each of the archetype's tracks. A loop may hold on to one while another is added.
  std::vector<std::unique_ptr<Stamps>> stamps;

  [[nodiscard]] std::byte* cell(const Type& type, const FieldLayout& field, std::size_t row) const {
    return data + std::size_t{capacity} * (prefixes[type.id()] + field.prefix) + row * field.bytes;
  }
  /// Null if nobody follows it.
  [[nodiscard]] Stamps* stamps_of(Track track) const;
};

/// Rows next to each other.
struct Run {
  Chunk* chunk = nullptr;
  std::uint32_t row = 0;
  std::uint32_t count = 1;
};

class Archetype {
 public:
  /// `types` are in the order of their ids.
  Archetype(std::vector<const Type*> types, Arena& arena, std::size_t chunk_bytes);

  [[nodiscard]] std::span<const Type* const> types() const { return types_; }
  /// The entity's handle included.
  [[nodiscard]] std::size_t row_bytes() const { return row_bytes_; }
  [[nodiscard]] bool has(const Type& type) const {
    return type.id() < prefixes_.size() && prefixes_[type.id()] != 0;
  }
  /// Those that hold rows.
  [[nodiscard]] std::span<const std::unique_ptr<Chunk>> chunks() const {
    return {chunks_.data(), filled_};
  }

  /// Adds as many of `count` rows as fit in one chunk, stamped `now` and with no values yet.
  Run append(std::size_t count, std::uint32_t now);
  /// There must be a row.
  [[nodiscard]] Run last_row() const { return {&last(), last().size - 1}; }
  /// Its values stay where they are until `free_empty_chunks`.
  void pop_row() {
    if (--last().size == 0) --filled_;
  }
  void free_empty_chunks();

  [[nodiscard]] std::span<const Track> tracks() const { return tracks_; }
  void add_track(Track track);
  void restamp(const Rebase& rebase);

  /// The archetype with one type more or less, by that type.
  std::unordered_map<const Type*, Archetype*> neighbours;

 private:
  [[nodiscard]] Chunk& last() const { return *chunks_[filled_ - 1]; }
  [[nodiscard]] std::size_t next_chunk_bytes() const;
  void add_chunk();

  std::vector<const Type*> types_;
  std::vector<std::uint32_t> prefixes_;
  std::uint32_t row_bytes_ = sizeof(Entity);
  Arena& arena_;
  std::size_t chunk_bytes_;
  /// Those past the filled ones have no memory, and wait to be used again.
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::size_t filled_ = 0;
  std::size_t bytes_of_all_chunks_ = 0;
  std::vector<Track> tracks_;
};

inline Stamps* Chunk::stamps_of(Track track) const {
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    if (archetype->tracks()[i] == track) return stamps[i].get();
  }
  return nullptr;
}

}  // namespace orrery::detail
