#include "orrery/host/compiled_query.hpp"

#include "query/matcher.hpp"
#include "query/terms.hpp"
#include "world/world_core.hpp"

namespace orrery::host {

using namespace detail;

// Only a predicate uses the scratch, and a selector has none, so threads can share the world's.
CompiledQuery::CompiledQuery(const World& world, const Selector& selector)
    : scratch_(&WorldCore::of(world).scratch) {
  WorldCore& core = WorldCore::of(world);
  require_valid(selector, core.registry);
  matcher_ = std::make_unique<Matcher>(core.storage, Terms{selector});
  matcher_->refresh();
}

CompiledQuery::~CompiledQuery() = default;

bool CompiledQuery::matches(Entity entity) const { return matcher_->matches(entity, *scratch_); }

bool CompiledQuery::matches(const ChunkView& rows, std::uint32_t row) const {
  return matcher_->matches(static_cast<const detail::Chunk&>(*rows.chunk_), rows.begin_ + row,
                           *scratch_);
}

std::vector<ChunkView> CompiledQuery::chunks() const {
  std::vector<ChunkView> chunks;
  matcher_->each_chunk(
      [&](const detail::Chunk& chunk) { chunks.push_back({&chunk, 0, chunk.size}); });
  return chunks;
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
