#include "storage/archetype.hpp"

#include <algorithm>

namespace orrery::detail {
namespace {

/// A capacity is a multiple of this, so every column is aligned to 64 bytes.
constexpr std::size_t row_step = 64;
/// Columns that are a multiple of 2 KiB apart would compete for the same lines of the cache.
constexpr std::size_t aliased_rows = 8 * row_step;
/// An archetype grows by this part of its rows at least, and so wastes no more than that.
constexpr std::size_t growth_divisor = 4;

std::unique_ptr<Stamps> stamps_for(const Chunk& chunk) {
  return std::make_unique<Stamps>(
      Stamps{std::vector<std::uint32_t>(chunk.capacity, ChangeClock::long_ago)});
}

}  // namespace

Archetype::Archetype(std::vector<const Type*> types, Arena& arena, RowPages& pages,
                     std::size_t chunk_bytes)
    : prefixes_(types.empty() ? 0 : types.back()->id() + 1),
      types_(std::move(types)),
      arena_(arena),
      pages_(pages) {
  for (const Type* type : types_) {
    prefixes_[type->id()] = row_bytes_;
    row_bytes_ += type->layout().row_bytes();
  }
  // Rows too wide for the setting get a chunk that is larger.
  full_rows_ = std::max(row_step, chunk_bytes / row_bytes_ / row_step * row_step);
  if (full_rows_ % aliased_rows == 0) full_rows_ -= row_step;
  own_cells_ = copier_to(*this);
}

CellCopier Archetype::copier_to(const Archetype& other) const {
  CellCopier copier;
  for (const Type* type : types_) {
    if (!other.has(*type)) continue;
    for (const FieldLayout& field : type->layout().fields()) {
      copier.add(prefix_of(*type) + field.prefix, other.prefix_of(*type) + field.prefix,
                 field.bytes);
    }
  }
  return copier;
}

void Archetype::add_chunk() {
  auto chunk = std::make_unique<Chunk>();
  chunk->archetype = this;
  chunk->rows_before = chunks_.size() * full_rows_;
  chunk->prefixes = prefixes_.data();
  chunk->prefix_count = static_cast<std::uint32_t>(prefixes_.size());
  while (chunk->stamps.size() < tracks_.size()) chunk->stamps.push_back(stamps_for(*chunk));
  chunks_.push_back(std::move(chunk));
}

std::size_t Archetype::make_room(std::size_t count) {
  const bool opens = last_ == nullptr || last_->size == full_rows_;
  if (opens && filled_ == chunks_.size()) add_chunk();
  Chunk& chunk = opens ? *chunks_[filled_] : *last_;
  count = std::min(count, full_rows_ - chunk.size);
  if (chunk.size + count > chunk.capacity) {
    grow(chunk, chunk.size + std::max(count, (chunk.rows_before + chunk.size) / growth_divisor));
  }
  if (opens) ++filled_;
  last_ = &chunk;
  return count;
}

void Archetype::grow(Chunk& chunk, std::size_t rows) {
  std::size_t capacity = round_up(rows, row_step);
  if (capacity % aliased_rows == 0) capacity += row_step;
  capacity = std::min(capacity, full_rows_);
  while (chunk.pages.size() * Locator::rows_a_page < capacity) {
    const auto first = static_cast<std::uint32_t>(chunk.pages.size()) * Locator::rows_a_page;
    chunk.pages.push_back(pages_.open({&chunk, first}));
  }
  for (const auto& stamps : chunk.stamps) stamps->rows.resize(capacity);

  std::byte* const data = arena_.allocate(capacity * row_bytes_);
  if (chunk.data != nullptr) {
    std::memcpy(data, chunk.data, chunk.size * sizeof(Entity));
    for (const Type* type : types_) {
      for (const FieldLayout& field : type->layout().fields()) {
        std::memcpy(data + capacity * (prefix_of(*type) + field.prefix),
                    chunk.cell(*type, field, 0), std::size_t{chunk.size} * field.bytes);
      }
    }
    arena_.free(chunk.data, std::size_t{chunk.capacity} * row_bytes_);
  }
  chunk.data = data;
  chunk.capacity = static_cast<std::uint32_t>(capacity);
}

void Archetype::stamp_last(std::uint32_t rows, std::uint32_t now) {
  for (const auto& stamps : last_->stamps) stamps->mark(last_->size - rows, rows, now);
}

void Archetype::free_empty_chunks() {
  for (std::size_t i = filled_; i < chunks_.size() && chunks_[i]->data != nullptr; ++i) {
    Chunk& chunk = *chunks_[i];
    arena_.free(chunk.data, std::size_t{chunk.capacity} * row_bytes_);
    chunk.data = nullptr;
    chunk.capacity = 0;
    for (const std::uint32_t page : chunk.pages) pages_.close(page);
    chunk.pages.clear();
  }
}

void Archetype::add_track(Track track) {
  if (!has(*track.type)) return;
  tracks_.push_back(track);
  for (const auto& chunk : chunks_) chunk->stamps.push_back(stamps_for(*chunk));
}

void Archetype::restamp(const Rebase& rebase) {
  for (const auto& chunk : chunks_) {
    for (const auto& stamps : chunk->stamps) {
      for (std::uint32_t& stamp : stamps->rows) rebase(stamp);
      rebase(stamps->newest);
    }
  }
}

}  // namespace orrery::detail
