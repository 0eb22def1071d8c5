#include "query/matcher.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <set>

#include "query/index_scan.hpp"
#include "query/range_joiner.hpp"
#include "query/row_failures.hpp"
#include "query/system_body.hpp"

namespace orrery::detail {
namespace {

/// Calls `visit(first, last)` for each range of consecutive ones in `keep`.
template <class Visit>
void each_kept_range(const std::uint8_t* keep, std::uint32_t rows, Visit visit) {
  const auto next = [&](std::uint32_t from, int byte) {
    const auto* found =
        static_cast<const std::uint8_t*>(std::memchr(keep + from, byte, rows - from));
    return found == nullptr ? rows : static_cast<std::uint32_t>(found - keep);
  };
  for (std::uint32_t first = next(0, 1); first < rows;) {
    const std::uint32_t last = next(first, 0);
    visit(first, last);
    first = next(last, 1);
  }
}

void sort_and_drop_repeats(std::vector<Entity>& entities) {
  if (!std::ranges::is_sorted(entities)) std::ranges::sort(entities);
  entities.erase(std::unique(entities.begin(), entities.end()), entities.end());
}

/// Returns the end of the window that has this row. Windows do not move when rows are skipped,
/// since they decide how far a predicate runs ahead of the visitor.
std::uint32_t window_end(const IterContext& iter, std::uint32_t row) {
  return std::min(iter.end, row + Matcher::window_rows - (row - iter.begin) % Matcher::window_rows);
}

}  // namespace

Matcher::Matcher(Storage& storage, Terms terms) : storage_(storage), terms_(std::move(terms)) {
  Selector& selector = terms_.selector;
  for (const Comparison& comparison : selector.where) {
    selector.all_of.push_back({comparison.field.type});
  }
  if (selector.entities) sort_and_drop_repeats(*selector.entities);
  const auto by_row = [](const Term& term) { return !is_table(*term.type); };
  for (const Term& term : selector.all_of) {
    if (by_row(term) && std::ranges::count(row_all_of_, term) == 0) row_all_of_.push_back(term);
  }
  std::ranges::copy_if(selector.none_of, std::back_inserter(row_none_of_), by_row);
  std::erase_if(selector.all_of, by_row);
  std::erase_if(selector.none_of, by_row);
  for (const Type* type : terms_.changed)
    tracked_changes_.push_back({type, TrackedChange::Kind::changes});
  for (const Type* type : terms_.added)
    tracked_changes_.push_back({type, TrackedChange::Kind::additions});
  tests_rows_ = !row_all_of_.empty() || !row_none_of_.empty() || !tracked_changes_.empty() ||
                !selector.where.empty() || selector.entities || !terms_.predicates.empty();
  has_one_row_term_ = row_all_of_.size() == 1 && row_none_of_.empty() && selector.where.empty() &&
                      !selector.entities && terms_.predicates.empty();
  filters_table_changes_ = std::ranges::any_of(
      tracked_changes_, [](TrackedChange change) { return is_table(*change.type); });
}

Matcher::Matcher(Storage& storage, Terms terms, ChangeCursor& cursor)
    : Matcher(storage, std::move(terms)) {
  if (tracked_changes_.empty()) return;
  if (!cursor) cursor = storage.clock.new_cursor();
  cursor_ = cursor;
  for (const TrackedChange change : tracked_changes_) storage.track(change);
}

void Matcher::refresh() {
  candidates_.forget();
  excluded_.forget();
  const auto all = storage_.archetypes.all();
  // A rollback may have unlisted archetypes that the matcher has seen.
  if (archetypes_seen_ > all.size() ||
      (archetypes_seen_ != 0 && all[archetypes_seen_ - 1]->listing != last_listing_seen_)) {
    archetypes_.clear();
    archetypes_seen_ = 0;
  }
  for (const auto& archetype : all.subspan(archetypes_seen_)) {
    if (accepts(*archetype)) archetypes_.push_back(archetype.get());
    ++archetypes_seen_;
    last_listing_seen_ = archetype->listing;
  }
}

Candidates::Sources Matcher::sources() const {
  return {storage_, archetypes_, row_all_of_, tracked_changes_, cursor_ ? *cursor_ : 0};
}

void Matcher::narrow(bool by_changes) {
  Candidates::Sources from = sources();
  if (!by_changes) from.changes = {};
  candidates_.find(from);
  if (candidates_.found()) return;
  from.terms = row_none_of_;
  excluded_.find_any(from);
}

bool Matcher::mark_changes_seen() {
  if (cursor_) *cursor_ = storage_.clock.now();
  return cursor_ != nullptr;
}

bool Matcher::accepts(const Archetype& archetype) const {
  const auto present = [&](const Term& term) { return archetype.has(*term.type); };
  const auto listed = [&](const Type* type) {
    return std::ranges::find(*terms_.exactly, type) != terms_.exactly->end();
  };
  return std::ranges::all_of(terms_.selector.all_of, present) &&
         std::ranges::none_of(terms_.selector.none_of, present) &&
         (!terms_.exactly || std::ranges::all_of(archetype.types(), listed));
}

bool Matcher::has_changes(const Chunk& chunk) const {
  return std::ranges::all_of(tracked_changes_, [&](TrackedChange change) {
    return !is_table(*change.type) || chunk.change_ticks_of(change)->newest() > *cursor_;
  });
}

bool Matcher::store_is_empty(const Type& type) const {
  return (is_sparse(type) ? storage_.sparse(type).size() : storage_.relations(type).size()) == 0;
}

bool Matcher::may_have_changes(const Chunk& chunk, std::uint32_t begin, std::uint32_t end) const {
  return std::ranges::all_of(tracked_changes_, [&](TrackedChange change) {
    return !is_table(*change.type) ||
           chunk.change_ticks_of(change)->skip_unchanged(begin, end, *cursor_) != end;
  });
}

std::uint32_t Matcher::skip_unchanged(const IterContext& iter, std::uint32_t row) const {
  if (!filters_table_changes_) return row;
  for (const TrackedChange change : tracked_changes_) {
    if (!is_table(*change.type)) continue;
    row = rows_of(iter).chunk->change_ticks_of(change)->first_after(row, iter.end, *cursor_);
  }
  return row;
}

std::uint32_t Matcher::end_of_changes(const IterContext& iter, std::uint32_t row,
                                      std::uint32_t end) const {
  const std::uint32_t group_end = (row / ChangeSummary::group_size + 1) * ChangeSummary::group_size;
  if (!filters_table_changes_ || group_end >= end) return end;
  return may_have_changes(*rows_of(iter).chunk, group_end, end) ? end : group_end;
}

[[gnu::flatten]] std::uint32_t Matcher::skip_non_holders(const IterContext& iter,
                                                         std::uint32_t row) const {
  for (const Term& term : row_all_of_) {
    const SlotBitset& holders = slots_of(term);
    while (row < iter.end && !holders.contains(iter.chunk->entities()[row].index())) ++row;
  }
  return row;
}

void Matcher::each_range(Scratch& scratch, Evaluation evaluation, RangeVisitor visitor) const {
  if (evaluation == Evaluation::batched) return each_range(scratch, candidates_, visitor);
  // The list is the loop's own, since the visitor may run another loop on this matcher.
  Candidates candidates;
  candidates.find(sources());
  if (candidates.found()) return each_row_among(scratch, candidates.rows(), visitor);
  each_chunk([&](const Chunk& chunk) {
    scan_by_row({.chunk = &chunk, .end = chunk.size, .scratch = &scratch}, visitor);
  });
}

void Matcher::each_range(Scratch& scratch, const Candidates& candidates,
                         RangeVisitor visitor) const {
  if (!candidates.found()) {
    return each_chunk([&](const Chunk& chunk) {
      each_range({.chunk = &chunk, .end = chunk.size, .scratch = &scratch}, visitor);
    });
  }
  const std::span<const Candidate> rows = candidates.rows();
  for (auto next = rows.begin(); next != rows.end();) {
    const auto first = next;
    while (next != rows.end() && next->chunk == first->chunk) ++next;
    each_range_among({.chunk = first->chunk, .end = first->chunk->size, .scratch = &scratch},
                     {first, next}, all_match(candidates), visitor);
  }
}

void Matcher::each_range(const IterContext& iter, std::span<const Candidate> candidates,
                         RangeVisitor visitor) const {
  if (!candidates_.found()) return each_range(iter, visitor);
  each_range_among(iter, candidates, all_match(candidates_), visitor);
}

bool Matcher::all_match(const Candidates& candidates) const {
  return has_one_row_term_ && tracked_changes_.size() == (candidates.by_change() ? 1U : 0U);
}

void Matcher::each_range(const IterContext& iter, RangeVisitor visitor) const {
  if (!tests_rows_) return visitor(iter);
  RangeJoiner ranges(iter, visitor);
  KeepFlags keep;
  const std::span<const Candidate> excluded = excluded_.within(iter);
  auto next_excluded = excluded.begin();
  for (std::uint32_t row = iter.begin; (row = skip_unchanged(iter, row)) < iter.end;) {
    const std::uint32_t end = window_end(iter, row);
    const IterContext window = with_rows(iter, row, end_of_changes(iter, row, end));
    filter_by_terms(window, keep.data(), !excluded_.found());
    for (; next_excluded != excluded.end() && next_excluded->row < window.end; ++next_excluded) {
      if (next_excluded->row >= row) keep[next_excluded->row - row] = 0;
    }
    prefetch_values(window, keep.data());
    filter_by_predicates(window, keep.data());
    ranges.add_kept(window, keep);
    row = end;
  }
  ranges.finish();
}

void Matcher::each_range_among(const IterContext& iter, std::span<const Candidate> candidates,
                               bool all_match, RangeVisitor visitor) const {
  RangeJoiner ranges(iter, visitor);
  if (all_match) {
    for (const Candidate& candidate : candidates) ranges.add(candidate.row, candidate.row + 1);
    return ranges.finish();
  }
  KeepFlags keep;
  for (auto next = candidates.begin(); next != candidates.end();) {
    IterContext window = with_rows(iter, next->row, next->row);
    for (const std::uint32_t end = window_end(iter, next->row);
         next != candidates.end() && next->row < end; ++next) {
      std::uint8_t* const kept = &keep[next->row - window.begin];
      std::fill(&keep[window.end - window.begin], kept, 0);
      window.end = next->row + 1;
      filter_by_terms(with_rows(iter, next->row, window.end), kept);
    }
    filter_by_predicates(window, keep.data());
    ranges.add_kept(window, keep);
  }
  ranges.finish();
}

void Matcher::scan_by_row(const IterContext& iter, RangeVisitor visitor) const {
  if (!tests_rows_) return visitor(iter);
  for (std::uint32_t row = iter.begin;
       (row = skip_non_holders(iter, skip_unchanged(iter, row))) < iter.end; ++row) {
    const IterContext one = with_rows(iter, row, row + 1);
    if ((has_one_row_term_ && tracked_changes_.empty() && is_told_by_slot(row_all_of_[0])) ||
        row_matches(one)) {
      visitor(one);
    }
  }
}

void Matcher::each_row_among(Scratch& scratch, std::span<const Candidate> candidates,
                             RangeVisitor visitor) const {
  ArrivalLog::Reader arrivals(storage_.arrivals);
  // The later rows that the visitor may have made matches.
  std::set<Candidate> arrived;
  for (auto next = candidates.begin(); next != candidates.end() || !arrived.empty();) {
    const bool listed =
        next != candidates.end() && (arrived.empty() || !(*arrived.begin() < *next));
    const Candidate now = listed ? *next++ : *arrived.begin();
    arrived.erase(now);
    const IterContext one{
        .chunk = now.chunk, .begin = now.row, .end = now.row + 1, .scratch = &scratch};
    if (row_matches(one)) visitor(one);
    for (const Entity entity : arrivals.take()) {
      const std::optional<Candidate> row = Candidates::locate(sources(), entity);
      if (row && now < *row) arrived.insert(*row);
    }
  }
}

bool Matcher::row_matches(const IterContext& one) const {
  std::uint8_t keep = 0;
  filter_by_terms(one, &keep);
  filter_by_predicates(one, &keep);
  return keep != 0;
}

bool Matcher::has_few_candidates(std::size_t most) const {
  const std::optional<std::size_t> holders = Candidates::bound(sources());
  return (holders && *holders <= most) ||
         detail::has_few_candidates(storage_, terms_.selector.where, most);
}

bool Matcher::matches(Entity entity, Scratch& scratch) const {
  const RowRange row = storage_.entities.find(entity);
  return row.chunk != nullptr && matches(*row.chunk, row.row, scratch);
}

bool Matcher::matches(const Chunk& chunk, std::uint32_t row, Scratch& scratch) const {
  return accepts(*chunk.archetype) &&
         (!tests_rows_ ||
          row_matches({.chunk = &chunk, .begin = row, .end = row + 1, .scratch = &scratch}));
}

std::vector<Entity> Matcher::list(Scratch& scratch, Evaluation evaluation) const {
  std::vector<Entity> entities;
  const auto matches_among = [&](const std::vector<Entity>& candidates) {
    std::ranges::copy_if(candidates, std::back_inserter(entities),
                         [&](Entity entity) { return matches(entity, scratch); });
    return std::move(entities);
  };
  if (const auto& named = terms_.selector.entities) return matches_among(*named);
  const std::size_t most =
      Candidates::bound(sources()).value_or(std::numeric_limits<std::size_t>::max());
  if (const auto few = candidates_by_index(storage_, terms_.selector.where, most)) {
    return matches_among(*few);
  }
  if (!tests_rows_) {
    std::size_t rows = 0;
    each_chunk([&](const Chunk& chunk) { rows += chunk.size; });
    entities.reserve(rows);
  }
  const auto append = [&](const IterContext& range) {
    entities.insert(entities.end(), range.chunk->entities() + range.begin,
                    range.chunk->entities() + range.end);
  };
  if (evaluation == Evaluation::per_row) {
    each_range(scratch, evaluation, append);
  } else {
    Candidates candidates;
    candidates.find(sources());
    each_range(scratch, candidates, append);
  }
  return entities;
}

void Matcher::filter_by_predicates(const IterContext& window, std::uint8_t* keep) const {
  for (const auto& predicate : terms_.predicates) {
    each_kept_range(keep, window.end - window.begin, [&](std::uint32_t first, std::uint32_t last) {
      const auto test = [&](IterContext range) {
        range.mask = keep + (range.begin - window.begin);
        predicate->run(range);
      };
      const IterContext kept = with_rows(window, window.begin + first, window.begin + last);
      if (window.failures == nullptr) return test(kept);
      window.failures->run(kept, test, [&](std::uint32_t begin, std::uint32_t end) {
        std::fill_n(keep + (begin - window.begin), end - begin, 0);
      });
    });
  }
}

}  // namespace orrery::detail
