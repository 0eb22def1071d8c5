#include "orrery/detail/survey.hpp"
#include "query/matcher.hpp"
#include "query/terms.hpp"
#include "world/core.hpp"

namespace orrery::detail {

// Only a predicate uses the scratch, and a selector has none, so threads can share the world's.
Sieve::Sieve(const World& world, const Selector& selector) : scratch_(&Core::of(world).scratch) {
  Core& core = Core::of(world);
  require_valid(selector, core.registry);
  matcher_ = std::make_unique<Matcher>(core.storage, Terms{selector});
  matcher_->refresh();
}

Sieve::~Sieve() = default;

bool Sieve::matches(Entity entity) const { return matcher_->matches(entity, *scratch_); }

bool Sieve::matches(const Block& chunk, std::uint32_t row) const {
  return matcher_->matches(static_cast<const Chunk&>(chunk), row, *scratch_);
}

std::vector<const Block*> Sieve::chunks() const {
  std::vector<const Block*> chunks;
  matcher_->each_chunk([&](const Chunk& chunk) { chunks.push_back(&chunk); });
  return chunks;
}

void Sieve::each_run(const Block& chunk, RunVisitor visitor) const {
  matcher_->each_run({.block = &chunk, .end = chunk.size}, Matcher::Pace::ahead, visitor);
}

std::size_t count_sources(const World& world, Entity target, const Type& relation) {
  return Core::of(world).storage.relations(relation).count(target, Direction::incoming);
}

const void* cells_of(const Job& run, FieldRef field) {
  const FieldLayout& layout = field.type->layout().fields()[field.index];
  return static_cast<const Chunk*>(run.block)->cell(*field.type, layout, run.begin);
}

}  // namespace orrery::detail
