#pragma once

#include <vector>

#include "orrery/detail/entity_locator.hpp"
#include "storage/chunk.hpp"

namespace orrery::detail {

/// Keeps the page tables through which an EntityLocator resolves global row numbers.
class RowPageTable {
 public:
  explicit RowPageTable(EntityLocator& locator) : locator_(locator) {
    locator_.chunks = chunks_.data();
    locator_.pages = pages_.data();
  }

  /// Types must be added in the order of their ids.
  void add_type();
  /// Gives the chunk pages for `capacity` rows.
  void reserve(Chunk& chunk, std::size_t capacity);
  /// Points the chunk's pages at its columns. Call it whenever the chunk's memory moves or is
  /// freed.
  void map_columns(const Chunk& chunk, std::span<const Type* const> types);
  void free(Chunk& chunk);

 private:
  void add_page();

  EntityLocator& locator_;
  std::vector<const ChunkHeader*> chunks_{nullptr};
  std::vector<PageInChunk> pages_{PageInChunk{}};
  std::vector<std::uint32_t> free_;
  /// Both are indexed by type id. Each table ends with the last page that has had its type.
  std::vector<std::vector<std::byte*>> columns_;
  std::vector<ColumnPageTable> column_tables_;
};

}  // namespace orrery::detail
