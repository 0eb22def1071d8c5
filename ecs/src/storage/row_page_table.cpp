#include "storage/row_page_table.hpp"

#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

constexpr std::uint32_t page_rows = EntityLocator::rows_per_page;

}  // namespace

void RowPageTable::add_type() {
  columns_.emplace_back();
  column_tables_.emplace_back();
  locator_.column_tables = column_tables_.data();
}

void RowPageTable::reserve(Chunk& chunk, std::size_t capacity) {
  while (chunk.pages.size() * page_rows < capacity) {
    if (free_.empty()) add_page();
    const std::uint32_t first = free_.back();
    chunks_[first / page_rows] = &chunk;
    pages_[first / page_rows].row_bias =
        static_cast<std::uint32_t>(chunk.pages.size()) * page_rows - first;
    chunk.pages.push_back(first);
    free_.pop_back();
  }
}

void RowPageTable::add_page() {
  const std::size_t page = pages_.size();
  if (page > UINT32_MAX / page_rows) {
    throw limit_exceeded("the world has too many chunks; raise chunk_bytes");
  }
  chunks_.resize(page + 1);
  locator_.chunks = chunks_.data();
  pages_.emplace_back();
  locator_.pages = pages_.data();
  free_.push_back(static_cast<std::uint32_t>(page) * page_rows);
}

void RowPageTable::map_columns(const Chunk& chunk, std::span<const Type* const> types) {
  for (const std::uint32_t first : chunk.pages) {
    const std::size_t page = first / page_rows;
    pages_[page].capacity = chunk.capacity;
    for (const Type* type : types) {
      std::vector<std::byte*>& columns = columns_[type->id()];
      if (page >= columns.size()) {
        columns.resize(page + 1);
        column_tables_[type->id()] = {columns.data(), columns.size() * page_rows};
      }
      columns[page] = chunk.columns(*type);
    }
  }
}

void RowPageTable::free(Chunk& chunk) {
  free_.insert(free_.end(), chunk.pages.begin(), chunk.pages.end());
  chunk.pages.clear();
}

}  // namespace orrery::detail
