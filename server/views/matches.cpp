#include "views/matches.hpp"

#include <algorithm>
#include <bit>

namespace orrery::server {
namespace {

std::uint32_t count_rows(const host::RowMask& mask) {
  std::uint32_t rows = 0;
  for (const std::uint64_t word : mask) rows += std::popcount(word);
  return rows;
}

Matches all_rows_of(std::span<const host::ChunkView> chunks) {
  Matches matches;
  matches.chunks.reserve(chunks.size());
  for (const host::ChunkView& chunk : chunks) matches.chunks.push_back({chunk, chunk.size()});
  return matches;
}

/// Sets the total, and drops the matches that are over the limit.
void apply_limit(Matches& matches, std::uint64_t limit) {
  for (Matches::InChunk& in : matches.chunks) {
    const std::uint64_t room = limit == 0 ? in.count : limit - std::min(limit, matches.total);
    matches.total += in.count;
    if (room < in.count) in.count = static_cast<std::uint32_t>(room);
  }
  std::erase_if(matches.chunks, [](const Matches::InChunk& in) { return in.count == 0; });
}

}  // namespace

Matches find_matches(const StateMachine& state, const host::CompiledQuery& query,
                     std::uint64_t limit) {
  if (!query.tests_rows()) {
    Matches matches = all_rows_of(limit == 0 ? query.chunks() : query.chunks(limit));
    apply_limit(matches, limit);
    matches.total = query.rows();
    return matches;
  }
  // With a limit, most chunks are only counted, and their masks would take memory for nothing.
  Matches matches = all_rows_of(query.chunks());
  state.parallel_for(matches.chunks.size(), [&](std::size_t i) {
    host::RowMask mask = query.mask(matches.chunks[i].chunk);
    matches.chunks[i].count = count_rows(mask);
    if (limit == 0) matches.chunks[i].mask = std::move(mask);
  });
  apply_limit(matches, limit);
  if (limit == 0) return matches;
  state.parallel_for(matches.chunks.size(), [&](std::size_t i) {
    matches.chunks[i].mask = query.mask(matches.chunks[i].chunk);
  });
  return matches;
}

bool is_worth_a_scan(const World& world, std::size_t entities) {
  return entities > 64 + world.size() / 1024;
}

Matches find_matches_among(const StateMachine& state, const host::CompiledQuery& query,
                           std::span<const Entity> entities) {
  // A bit for each slot. The set wraps around, so that its size does not depend on the ids.
  const std::size_t slots =
      std::bit_ceil(64 + std::min(256 * entities.size(), state.world().size() * 5 / 4));
  std::vector<std::uint64_t> named(slots / 64);
  const auto word_of = [words = named.data(), last = named.size() - 1](Entity entity) -> auto& {
    return words[entity.index() / 64 & last];
  };
  for (const Entity entity : entities) word_of(entity) |= std::uint64_t{1} << entity.index() % 64;

  Matches matches = all_rows_of(query.chunks());
  state.parallel_for(matches.chunks.size(), [&](std::size_t i) {
    auto& [chunk, count, mask] = matches.chunks[i];
    mask = query.mask(chunk);
    const std::span<const Entity> ids = chunk.entities();
    for (std::size_t first = 0; first < ids.size(); first += 64) {
      std::uint64_t kept = 0;
      std::uint64_t bit = 1;
      for (const Entity id : ids.subspan(first, std::min<std::size_t>(64, ids.size() - first))) {
        kept |= (word_of(id) >> id.index() % 64 & 1) != 0 ? bit : 0;
        bit += bit;
      }
      mask[first / 64] &= kept;
    }
    count = count_rows(mask);
  });
  apply_limit(matches, 0);
  return matches;
}

}  // namespace orrery::server
