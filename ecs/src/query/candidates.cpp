#include "query/candidates.hpp"

#include <algorithm>

namespace orrery::detail {
namespace {

/// A candidate costs about as much to find and sort as this many rows do to scan.
constexpr std::size_t rows_per_candidate = 64;

std::size_t most_worth_listing(std::span<const Archetype* const> archetypes) {
  std::size_t rows = 0;
  for (const Archetype* archetype : archetypes) {
    if (archetype->chunks().empty()) continue;
    const Chunk& last = *archetype->chunks().back();
    rows += last.rows_before + last.size;
  }
  return rows / rows_per_candidate;
}

std::size_t count_holders(const Storage& storage, const Term& term) {
  if (is_sparse(*term.type)) return storage.sparse(*term.type).size();
  const RelationStore& store = storage.relations(*term.type);
  return term.target ? store.count(*term.target, Direction::incoming) : store.sources();
}

/// There must be a term.
const Term& rarest_term(const Candidates::Sources& sources) {
  return *std::ranges::min_element(
      sources.terms, {}, [&](const Term& term) { return count_holders(sources.storage, term); });
}

}  // namespace

std::optional<std::size_t> Candidates::bound(const Sources& sources) {
  if (sources.terms.empty()) return std::nullopt;
  const std::size_t holders = count_holders(sources.storage, rarest_term(sources));
  return holders <= most_worth_listing(sources.archetypes) ? std::optional(holders) : std::nullopt;
}

void Candidates::find(const Sources& sources) {
  forget();
  if (sources.terms.empty()) return;
  const Term& rarest = rarest_term(sources);
  const std::size_t holders = count_holders(sources.storage, rarest);
  const std::size_t most = most_worth_listing(sources.archetypes);
  by_change_ = add_changed(sources, std::min(most, holders));
  if (!by_change_ && holders > most) return;
  if (!by_change_) add_holders(sources, rarest);
  finish();
}

void Candidates::find_any(const Sources& sources) {
  forget();
  if (sources.terms.empty()) return;
  std::size_t holders = 0;
  for (const Term& term : sources.terms) holders += count_holders(sources.storage, term);
  if (holders > most_worth_listing(sources.archetypes)) return;
  for (const Term& term : sources.terms) add_holders(sources, term);
  finish();
}

void Candidates::finish() {
  if (!std::is_sorted(rows_.begin(), rows_.end())) std::sort(rows_.begin(), rows_.end());
  found_ = true;
}

std::span<const Candidate> Candidates::within(const IterContext& iter) const {
  const Chunk& chunk = *rows_of(iter).chunk;
  const auto first = std::lower_bound(rows_.begin(), rows_.end(), Candidate(chunk, iter.begin));
  return {first, std::lower_bound(first, rows_.end(), Candidate(chunk, iter.end))};
}

std::optional<Candidate> Candidates::locate(const Sources& sources, Entity entity) {
  const RowRange row = sources.storage.entities.find(entity);
  if (row.chunk == nullptr ||
      !std::ranges::binary_search(sources.archetypes, row.chunk->archetype->listing, {},
                                  &Archetype::listing)) {
    return std::nullopt;
  }
  return Candidate(*row.chunk, row.row);
}

[[gnu::flatten]] void Candidates::add(const Sources& sources, Entity entity) {
  if (const auto row = locate(sources, entity)) rows_.push_back(*row);
}

void Candidates::add_holders(const Sources& sources, const Term& term) {
  const Storage& storage = sources.storage;
  if (is_sparse(*term.type)) {
    storage.sparse(*term.type).each([&](const SparseEntry& entry) { add(sources, entry.owner); });
  } else if (term.target) {
    storage.relations(*term.type)
        .each_of(*term.target, Direction::incoming,
                 [&](const RelationEntry& link) { add(sources, link.source); });
  } else {
    storage.relations(*term.type).linked(Direction::outgoing).each([&](std::uint32_t index) {
      add(sources, storage.entities.handle_at(index));
    });
  }
}

bool Candidates::add_changed(const Sources& sources, std::size_t most) {
  for (const TrackedChange change : sources.changes) {
    if (!is_sparse(*change.type)) continue;
    std::size_t count = 0;
    sources.storage.sparse(*change.type)
        .each_after(change.kind, sources.seen, [&](const SparseEntry& entry) {
          add(sources, entry.owner);
          return ++count <= most;
        });
    if (count <= most) return true;
    rows_.clear();
  }
  return false;
}

}  // namespace orrery::detail
