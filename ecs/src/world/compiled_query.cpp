#include "orrery/host/compiled_query.hpp"

#include <algorithm>
#include <array>

#include "query/matcher.hpp"
#include "query/range_joiner.hpp"
#include "query/terms.hpp"
#include "world/world_core.hpp"

namespace orrery::host {

using namespace detail;

CompiledQuery::CompiledQuery(const World& world, const Selector& selector)
    : core_(WorldCore::of(world)) {
  require_valid(selector, core_.registry);
  matcher_ = std::make_unique<Matcher>(core_.storage, Terms{selector});
  matcher_->refresh();
}

CompiledQuery::~CompiledQuery() = default;

// Only a predicate uses the scratch, and a selector has none, so threads can share the world's.
bool CompiledQuery::matches(Entity entity) const {
  return matcher_->matches(entity, core_.scratch);
}

bool CompiledQuery::matches(const ChunkView& rows, std::uint32_t row) const {
  return matcher_->matches(static_cast<const detail::Chunk&>(*rows.chunk_), rows.begin_ + row,
                           core_.scratch);
}

std::vector<ChunkView> CompiledQuery::chunks(std::size_t rows) const {
  std::vector<ChunkView> chunks;
  for (const Archetype* archetype : matcher_->archetypes()) {
    for (const auto& chunk : archetype->chunks()) {
      if (rows == 0) return chunks;
      chunks.push_back({chunk.get(), 0, chunk->size});
      rows -= std::min<std::size_t>(rows, chunk->size);
    }
  }
  return chunks;
}

std::size_t CompiledQuery::rows() const {
  std::size_t rows = 0;
  for (const Archetype* archetype : matcher_->archetypes()) {
    if (archetype->chunks().empty()) continue;
    rows += archetype->chunks().back()->rows_before + archetype->chunks().back()->size;
  }
  return rows;
}

bool CompiledQuery::tests_rows() const { return matcher_->tests_rows(); }

// Reading an entity's fields through its handle costs as much as scanning some hundreds of rows.
bool CompiledQuery::has_few_candidates() const {
  return matcher_->has_few_candidates(rows() / 256);
}

RowMask CompiledQuery::mask(const ChunkView& chunk) const {
  RowMask mask((chunk.size() + 63) / 64);
  std::array<std::uint8_t, Matcher::window_rows> keep;
  for (std::uint32_t first = 0; first < chunk.size(); first += Matcher::window_rows) {
    const std::uint32_t rows = std::min(Matcher::window_rows, chunk.size() - first);
    const std::uint32_t begin = chunk.begin_ + first;
    matcher_->test_rows({.chunk = chunk.chunk_, .begin = begin, .end = begin + rows}, keep.data());
    std::fill(keep.begin() + rows, keep.end(), 0);
    for (std::uint32_t row = 0; row < rows; row += 64) {
      mask[(first + row) / 64] = pack_flags(&keep[row], 64);
    }
  }
  return mask;
}

void CompiledQuery::each_run(const ChunkView& chunk,
                             const std::function<void(const ChunkView&)>& visit) const {
  matcher_->each_range(
      {.chunk = chunk.chunk_, .begin = chunk.begin_, .end = chunk.end_},
      [&](const IterContext& range) { visit({range.chunk, range.begin, range.end}); });
}

ColumnView ChunkView::column(const FieldRef& field) const {
  const FieldLayout& layout = field.type->layout().fields()[field.index];
  return static_cast<const detail::Chunk*>(chunk_)->cells(*field.type, layout, begin_);
}

std::size_t count_sources(const World& world, Entity target, const Type& relation) {
  return WorldCore::of(world).storage.relations(relation).count(target, Direction::incoming);
}

}  // namespace orrery::host
