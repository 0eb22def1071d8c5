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
  return std::make_unique<ChangeTicks>(chunk.capacity);
}

}  // namespace

Archetype::Archetype(std::vector<const Type*> types, Arena& arena, RowPageTable& pages,
                     std::size_t chunk_bytes)
    : column_offsets_(types.empty() ? 0 : types.back()->id() + 1),
      types_(std::move(types)),
      arena_(arena),
      pages_(pages) {
  // Results depend on a chunk's capacity, so it ignores the padding that a whole component has.
  std::size_t field_bytes = sizeof(Entity);
  for (const Type* type : types_) {
    column_offsets_[type->id()] = row_bytes_;
    row_bytes_ += type->layout().row_bytes();
    field_bytes += type->layout().field_bytes();
    if (type->layout().owns_memory()) owners_.push_back(type);
  }
  prepares_rows_ = !owners_.empty();
  // A chunk holds at least `row_step` rows, even if very wide rows make it exceed `chunk_bytes`.
  max_chunk_rows_ = std::max(row_step, chunk_bytes / field_bytes / row_step * row_step);
  if (max_chunk_rows_ % aliased_rows == 0) max_chunk_rows_ -= row_step;
  own_copier_ = make_copier(*this);
}

Archetype::~Archetype() {
  for (const auto& chunk : chunks_) destroy_rows_from(*chunk, 0);
}

RowCopier Archetype::make_copier(const Archetype& to) const {
  RowCopier copier;
  for (const Type* type : types_) {
    for (const auto [offset, width] : type->layout().columns()) {
      copier.add(column_offset_of(*type) + offset,
                 to.has(*type) ? to.column_offset_of(*type) + offset : 0, width, type->layout());
    }
  }
  return copier;
}

const RowCopier& Archetype::copier_to(const Archetype& other) {
  if (&other == this) return own_copier_;
  const auto known = copiers_.find(&other);
  return (known != copiers_.end() ? known : copiers_.emplace(&other, make_copier(other)).first)
      ->second;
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
  pages_.reserve(chunk, capacity);
  for (const auto& change_ticks : chunk.change_ticks) change_ticks->resize(capacity, 0);

  std::byte* const data = arena_.allocate(capacity * row_bytes_);
  if (chunk.data != nullptr) move_to_block(chunk, data, capacity);
  chunk.data = data;
  chunk.capacity = static_cast<std::uint32_t>(capacity);
  pages_.map_columns(chunk, types_);
}

void Archetype::move_to_block(Chunk& chunk, std::byte* data, std::size_t capacity) {
  std::memcpy(data, chunk.data, chunk.size * sizeof(Entity));
  for (const Type* type : types_) {
    const Layout& layout = type->layout();
    for (const ByteRange column : layout.columns()) {
      const ColumnView from = chunk.column(*type, column, 0);
      const ColumnView to{column_at(data, capacity, column_offset_of(*type) + column.offset),
                          column.bytes};
      if (!layout.owns_memory()) std::memcpy(to.first, from.first, chunk.size * to.stride);
      for (std::size_t row = 0; layout.owns_memory() && row < chunk.constructed; ++row) {
        layout.move(to[row], from[row]);
        layout.destroy(from[row]);
      }
    }
  }
  arena_.free(chunk.data, std::size_t{chunk.capacity} * row_bytes_);
}

void Archetype::prepare_last_rows(std::uint32_t rows, std::uint32_t now) {
  for (const auto& change_ticks : last_->change_ticks)
    change_ticks->mark(last_->size - rows, rows, now);
  for (const Type* type : owners_) {
    for (std::uint32_t row = last_->constructed; row < last_->size; ++row) {
      type->layout().construct_empty(last_->record(*type, row));
    }
  }
  if (!owners_.empty()) last_->constructed = std::max(last_->constructed, last_->size);
}

void Archetype::destroy_rows_from(Chunk& chunk, std::uint32_t first) const {
  for (const Type* type : owners_) {
    for (std::uint32_t row = first; row < chunk.constructed; ++row) {
      type->layout().destroy(chunk.record(*type, row));
    }
  }
  chunk.constructed = std::min(chunk.constructed, first);
}

void Archetype::trim() {
  if (last_ != nullptr) destroy_rows_from(*last_, last_->size);
  for (std::size_t i = used_chunks_; i < chunks_.size() && chunks_[i]->data != nullptr; ++i) {
    Chunk& chunk = *chunks_[i];
    destroy_rows_from(chunk, 0);
    arena_.free(chunk.data, std::size_t{chunk.capacity} * row_bytes_);
    chunk.data = nullptr;
    chunk.capacity = 0;
    pages_.map_columns(chunk, types_);
    pages_.free(chunk);
  }
}

void Archetype::track(TrackedChange change) {
  if (!has(*change.type)) return;
  tracked_changes_.push_back(change);
  prepares_rows_ = true;
  for (const auto& chunk : chunks_) chunk->change_ticks.push_back(change_ticks_for(*chunk));
}

void Archetype::rebase_change_ticks(const ChangeTickRebase& rebase) {
  for (const auto& chunk : chunks_) {
    for (const auto& change_ticks : chunk->change_ticks) change_ticks->rebase(rebase);
  }
}

}  // namespace orrery::detail
