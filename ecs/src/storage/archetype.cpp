#include "storage/archetype.hpp"

#include <algorithm>

#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

/// A capacity is a multiple of this, so every column is aligned to 64 bytes.
constexpr std::size_t row_step = 64;
/// Capacities avoid multiples of this, because columns that are a multiple of 2 KiB apart compete
/// for the same cache sets.
constexpr std::size_t aliased_rows = 8 * row_step;
/// An archetype grows by at least its row count divided by this, which also bounds the unused
/// capacity.
constexpr std::size_t growth_divisor = 4;

std::unique_ptr<ChangeTicks> change_ticks_for(const Chunk& chunk) {
  return std::make_unique<ChangeTicks>(
      ChangeTicks{std::vector<std::uint32_t>(chunk.capacity, ChangeClock::oldest_tick)});
}

}  // namespace

Archetype::Archetype(std::vector<const Type*> types, Arena& arena, RowPageTable& pages,
                     std::size_t chunk_bytes)
    : column_offsets_(types.empty() ? 0 : types.back()->id() + 1),
      types_(std::move(types)),
      arena_(arena),
      pages_(pages) {
  for (const Type* type : types_) {
    column_offsets_[type->id()] = row_bytes_;
    row_bytes_ += type->layout().row_bytes();
  }
  // A chunk holds at least `row_step` rows, even if very wide rows make it exceed `chunk_bytes`.
  max_chunk_rows_ = std::max(row_step, chunk_bytes / row_bytes_ / row_step * row_step);
  if (max_chunk_rows_ % aliased_rows == 0) max_chunk_rows_ -= row_step;
  own_copier_ = copier_to(*this);
}

RowCopier Archetype::copier_to(const Archetype& other) const {
  RowCopier copier;
  for (const Type* type : types_) {
    if (!other.has(*type)) continue;
    for (const FieldLayout& field : type->layout().fields()) {
      copier.add(column_offset_of(*type) + field.column_offset,
                 other.column_offset_of(*type) + field.column_offset, field.bytes);
    }
  }
  return copier;
}

void Archetype::add_chunk() {
  auto chunk = std::make_unique<Chunk>();
  chunk->archetype = this;
  chunk->rows_before = chunks_.size() * max_chunk_rows_;
  for (const Type* type : types_) chunk->key += digest(type->name());
  chunk->key = digest(chunk->key, chunks_.size());
  chunk->column_offsets = column_offsets_.data();
  chunk->column_offset_count = static_cast<std::uint32_t>(column_offsets_.size());
  while (chunk->change_ticks.size() < tracked_changes_.size())
    chunk->change_ticks.push_back(change_ticks_for(*chunk));
  chunks_.push_back(std::move(chunk));
}

std::size_t Archetype::make_room(std::size_t count) {
  const bool needs_new_chunk = last_ == nullptr || last_->size == max_chunk_rows_;
  if (needs_new_chunk && used_chunks_ == chunks_.size()) add_chunk();
  Chunk& chunk = needs_new_chunk ? *chunks_[used_chunks_] : *last_;
  count = std::min(count, max_chunk_rows_ - chunk.size);
  if (chunk.size + count > chunk.capacity) {
    grow(chunk, chunk.size + std::max(count, (chunk.rows_before + chunk.size) / growth_divisor));
  }
  if (needs_new_chunk) ++used_chunks_;
  last_ = &chunk;
  return count;
}

void Archetype::grow(Chunk& chunk, std::size_t rows) {
  std::size_t capacity = round_up(rows, row_step);
  if (capacity % aliased_rows == 0) capacity += row_step;
  capacity = std::min(capacity, max_chunk_rows_);
  while (chunk.pages.size() * EntityLocator::rows_per_page < capacity) {
    const auto first =
        static_cast<std::uint32_t>(chunk.pages.size()) * EntityLocator::rows_per_page;
    chunk.pages.push_back(pages_.allocate({&chunk, first}));
  }
  for (const auto& change_ticks : chunk.change_ticks) change_ticks->rows.resize(capacity);

  std::byte* const data = arena_.allocate(capacity * row_bytes_);
  if (chunk.data != nullptr) {
    std::memcpy(data, chunk.data, chunk.size * sizeof(Entity));
    for (const Type* type : types_) {
      for (const FieldLayout& field : type->layout().fields()) {
        std::memcpy(data + capacity * (column_offset_of(*type) + field.column_offset),
                    chunk.cell(*type, field, 0), std::size_t{chunk.size} * field.bytes);
      }
    }
    arena_.free(chunk.data, std::size_t{chunk.capacity} * row_bytes_);
  }
  chunk.data = data;
  chunk.capacity = static_cast<std::uint32_t>(capacity);
}

void Archetype::mark_last_rows(std::uint32_t rows, std::uint32_t now) {
  for (const auto& change_ticks : last_->change_ticks)
    change_ticks->mark(last_->size - rows, rows, now);
}

void Archetype::free_empty_chunks() {
  for (std::size_t i = used_chunks_; i < chunks_.size() && chunks_[i]->data != nullptr; ++i) {
    Chunk& chunk = *chunks_[i];
    arena_.free(chunk.data, std::size_t{chunk.capacity} * row_bytes_);
    chunk.data = nullptr;
    chunk.capacity = 0;
    for (const std::uint32_t page : chunk.pages) pages_.free(page);
    chunk.pages.clear();
  }
}

void Archetype::track(TrackedChange change) {
  if (!has(*change.type)) return;
  tracked_changes_.push_back(change);
  for (const auto& chunk : chunks_) chunk->change_ticks.push_back(change_ticks_for(*chunk));
}

void Archetype::rebase_change_ticks(const ChangeTickRebase& rebase) {
  for (const auto& chunk : chunks_) {
    for (const auto& change_ticks : chunk->change_ticks) {
      for (std::uint32_t& change_tick : change_ticks->rows) rebase(change_tick);
      rebase(change_ticks->newest);
    }
  }
}

}  // namespace orrery::detail
