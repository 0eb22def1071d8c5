#include "storage/archetype.hpp"

#include <algorithm>
#include <bit>

namespace orrery::detail {
namespace {

/// A capacity is a multiple of this, so every column is aligned to 64 bytes.
constexpr std::size_t row_step = 64;
/// Chunks double until they hold about so many rows, and then stay a fraction of the archetype.
constexpr std::size_t small_chunk_rows = 256;
constexpr std::size_t chunks_a_doubling = 4;

std::unique_ptr<Stamps> stamps_for(const Chunk& chunk) {
  return std::make_unique<Stamps>(
      Stamps{std::vector<std::uint32_t>(chunk.capacity, ChangeClock::long_ago)});
}

}  // namespace

Archetype::Archetype(std::vector<const Type*> types, Arena& arena, std::size_t chunk_bytes)
    : types_(std::move(types)),
      prefixes_(types_.empty() ? 0 : types_.back()->id() + 1),
      arena_(arena),
      chunk_bytes_(chunk_bytes) {
  for (const Type* type : types_) {
    prefixes_[type->id()] = row_bytes_;
    row_bytes_ += type->layout().row_bytes();
  }
}

std::size_t Archetype::next_chunk_bytes() const {
  // Rows too wide for the setting get a chunk that is larger.
  const std::size_t least = std::bit_ceil(row_step * row_bytes_);
  if (chunks_.empty()) return least;
  const std::size_t doubled =
      std::min(2 * chunks_.back()->bytes, std::bit_ceil(small_chunk_rows * row_bytes_));
  const std::size_t wanted =
      std::max(doubled, std::bit_floor(bytes_of_all_chunks_ / chunks_a_doubling));
  return std::max(least, std::min(wanted, chunk_bytes_));
}

void Archetype::add_chunk() {
  auto chunk = std::make_unique<Chunk>();
  chunk->archetype = this;
  chunk->bytes = next_chunk_bytes();
  std::size_t steps = chunk->bytes / row_bytes_ / row_step;
  // Columns that are a multiple of 2 KiB apart would compete for the same lines of the cache.
  if (steps % 8 == 0) --steps;
  chunk->capacity = static_cast<std::uint32_t>(steps * row_step);
  chunk->prefixes = prefixes_.data();
  chunk->prefix_count = static_cast<std::uint32_t>(prefixes_.size());
  while (chunk->stamps.size() < tracks_.size()) chunk->stamps.push_back(stamps_for(*chunk));
  bytes_of_all_chunks_ += chunk->bytes;
  chunks_.push_back(std::move(chunk));
}

Run Archetype::append(std::size_t count, std::uint32_t now) {
  if (filled_ == 0 || last().size == last().capacity) {
    if (filled_ == chunks_.size()) add_chunk();
    Chunk& next = *chunks_[filled_];
    if (next.data == nullptr) next.data = arena_.allocate(next.bytes);
    ++filled_;
  }
  Chunk& chunk = last();
  const Run run{
      &chunk, chunk.size,
      static_cast<std::uint32_t>(std::min<std::size_t>(count, chunk.capacity - chunk.size))};
  chunk.size += run.count;
  for (const auto& stamps : chunk.stamps) stamps->mark(run.row, run.count, now);
  return run;
}

void Archetype::free_empty_chunks() {
  for (std::size_t i = filled_; i < chunks_.size() && chunks_[i]->data != nullptr; ++i) {
    arena_.free(chunks_[i]->data, chunks_[i]->bytes);
    chunks_[i]->data = nullptr;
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
