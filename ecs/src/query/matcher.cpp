#include "query/matcher.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "orrery/host/each_where.hpp"
#include "query/index_scan.hpp"
#include "query/row_failures.hpp"
#include "query/system_body.hpp"

namespace orrery::detail {
namespace {

/// Clears `keep` for the rows that fail `test(entity)`.
template <class Test>
void filter_entities(const IterContext& window, std::uint8_t* __restrict keep, Test test) {
  const Entity* const entities = window.chunk->entities() + window.begin;
  const std::uint32_t rows = window.end - window.begin;
  for (std::uint32_t i = 0; i < rows; ++i) {
    if (keep[i] != 0) keep[i] = test(entities[i]) ? 1 : 0;
  }
}

/// Clears `keep` for the rows where having a sparse component or a relation differs from `wanted`.
/// Only the slots in `members` can have it, so `has(entity)` is called only for those.
template <class Has>
void filter_members(const IterContext& window, std::uint8_t* __restrict keep, bool wanted,
                    const SlotBitset& members, Has has) {
  const Entity* const entities = window.chunk->entities() + window.begin;
  const std::uint32_t rows = window.end - window.begin;
  std::array<std::uint8_t, Matcher::window_rows> holds;
  std::fill_n(holds.begin(), rows, 0);
  host::each_where(
      rows, [&](std::uint32_t i) { return members.contains(entities[i].index()); },
      [&](std::uint32_t i) { holds[i] = keep[i] != 0 && has(entities[i]) ? 1 : 0; });
  const std::uint8_t unwanted = wanted ? 0 : 1;
  for (std::uint32_t i = 0; i < rows; ++i) keep[i] &= holds[i] ^ unwanted;
}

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

/// Calls `use(comparator)`, so that the caller's loop is compiled separately for each operator.
template <class Use>
void with_comparator(Comparison::Op op, Use use) {
  switch (op) {
    case Comparison::Op::equal:
      return use(std::equal_to{});
    case Comparison::Op::not_equal:
      return use(std::not_equal_to{});
    case Comparison::Op::less:
      return use(std::less{});
    case Comparison::Op::less_equal:
      return use(std::less_equal{});
    case Comparison::Op::greater:
      return use(std::greater{});
    case Comparison::Op::greater_equal:
      return use(std::greater_equal{});
  }
}

template <class V, class Test>
void filter_column(ColumnView column, std::uint32_t rows, std::uint8_t* __restrict keep,
                   Test test) {
  if (column.stride == sizeof(V)) {
    const V* const values = &column.at<V>(0);
    for (std::uint32_t i = 0; i < rows; ++i) keep[i] &= test(values[i]) ? 1 : 0;
  } else {
    for (std::uint32_t i = 0; i < rows; ++i) keep[i] &= test(column.at<V>(i)) ? 1 : 0;
  }
}

/// Tests a compound field, or a part of one.
bool part_matches(const FieldLayout& field, const std::byte* cell, const Comparison& comparison) {
  Scalar held = field.get(cell, comparison.field.path);
  if (type_of(held) != type_of(comparison.value)) {
    const PackedView optional(comparison.field.shape(), std::get<Packed>(held));
    if (optional.size() == 0) return false;
    held = optional[0].value();
  }
  bool result = false;
  with_comparator(comparison.op, [&](auto compare) { result = compare(held, comparison.value); });
  return result;
}

void sort_and_drop_repeats(std::vector<Entity>& entities) {
  if (!std::ranges::is_sorted(entities)) std::ranges::sort(entities);
  entities.erase(std::unique(entities.begin(), entities.end()), entities.end());
}

IterContext with_rows(IterContext iter, std::uint32_t begin, std::uint32_t end) {
  iter.begin = begin;
  iter.end = end;
  return iter;
}

}  // namespace

Matcher::Matcher(Storage& storage, Terms terms) : storage_(storage), terms_(std::move(terms)) {
  Selector& selector = terms_.selector;
  for (const Comparison& comparison : selector.where) {
    selector.all_of.push_back({comparison.field.type});
  }
  if (selector.entities) sort_and_drop_repeats(*selector.entities);
  const auto by_row = [](const Term& term) { return !is_table(*term.type); };
  std::ranges::copy_if(selector.all_of, std::back_inserter(row_all_of_), by_row);
  std::ranges::copy_if(selector.none_of, std::back_inserter(row_none_of_), by_row);
  std::erase_if(selector.all_of, by_row);
  std::erase_if(selector.none_of, by_row);
  for (const Type* type : terms_.changed)
    tracked_changes_.push_back({type, TrackedChange::Kind::changes});
  for (const Type* type : terms_.added)
    tracked_changes_.push_back({type, TrackedChange::Kind::additions});
  tests_rows_ = !row_all_of_.empty() || !row_none_of_.empty() || !tracked_changes_.empty() ||
                !selector.where.empty() || selector.entities || !terms_.predicates.empty();
}

Matcher::Matcher(Storage& storage, Terms terms, ChangeCursor& cursor)
    : Matcher(storage, std::move(terms)) {
  if (tracked_changes_.empty()) return;
  if (!cursor) cursor = storage.clock.new_cursor();
  cursor_ = cursor;
  for (const TrackedChange change : tracked_changes_) storage.track(change);
}

void Matcher::refresh() {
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
    return !is_table(*change.type) || chunk.change_ticks_of(change)->newest > *cursor_;
  });
}

bool Matcher::store_is_empty(const Type& type) const {
  return (is_sparse(type) ? storage_.sparse(type).size() : storage_.relations(type).size()) == 0;
}

void Matcher::each_range(Scratch& scratch, Evaluation evaluation, RangeVisitor visitor) const {
  each_chunk([&](const Chunk& chunk) {
    each_range({.chunk = &chunk, .end = chunk.size, .scratch = &scratch}, evaluation, visitor);
  });
}

void Matcher::each_range(const IterContext& iter, Evaluation evaluation,
                         RangeVisitor visitor) const {
  if (!tests_rows_) return visitor(iter);
  if (std::ranges::any_of(row_all_of_,
                          [&](const Term& term) { return store_is_empty(*term.type); })) {
    return;
  }

  IterContext range = with_rows(iter, 0, 0);
  const auto finish_range = [&] {
    if (range.begin != range.end) visitor(range);
    range.begin = range.end;
  };
  std::array<std::uint8_t, window_rows> keep;
  const std::uint32_t step = evaluation == Evaluation::batched ? window_rows : 1;
  for (std::uint32_t begin = iter.begin; begin < iter.end; begin += step) {
    const std::uint32_t rows = std::min(step, iter.end - begin);
    filter_rows(with_rows(iter, begin, begin + rows), keep.data());
    each_kept_range(keep.data(), rows, [&](std::uint32_t first, std::uint32_t last) {
      if (begin + first != range.end) {
        finish_range();
        range.begin = begin + first;
      }
      range.end = begin + last;
    });
    if (evaluation == Evaluation::per_row) finish_range();
  }
  finish_range();
}

bool Matcher::matches(Entity entity, Scratch& scratch) const {
  const RowRange row = storage_.entities.find(entity);
  return row.chunk != nullptr && matches(*row.chunk, row.row, scratch);
}

bool Matcher::matches(const Chunk& chunk, std::uint32_t row, Scratch& scratch) const {
  if (!accepts(*chunk.archetype)) return false;
  std::uint8_t keep = 1;
  if (tests_rows_)
    filter_rows({.chunk = &chunk, .begin = row, .end = row + 1, .scratch = &scratch}, &keep);
  return keep != 0;
}

std::vector<Entity> Matcher::list(Scratch& scratch, Evaluation evaluation) const {
  std::vector<Entity> entities;
  const auto matches_among = [&](const std::vector<Entity>& candidates) {
    std::ranges::copy_if(candidates, std::back_inserter(entities),
                         [&](Entity entity) { return matches(entity, scratch); });
    return std::move(entities);
  };
  if (const auto& named = terms_.selector.entities) return matches_among(*named);
  if (const auto few = candidates_by_index(storage_, terms_.selector.where)) {
    return matches_among(*few);
  }
  if (!tests_rows_) {
    std::size_t rows = 0;
    each_chunk([&](const Chunk& chunk) { rows += chunk.size; });
    entities.reserve(rows);
  }
  each_range(scratch, evaluation, [&](const IterContext& range) {
    entities.insert(entities.end(), range.chunk->entities() + range.begin,
                    range.chunk->entities() + range.end);
  });
  return entities;
}

// The order of the filters matters: the later ones read values that the earlier ones have shown the
// row to have.
void Matcher::filter_rows(const IterContext& window, std::uint8_t* keep) const {
  std::fill_n(keep, window.end - window.begin, 1);
  if (const auto& named = terms_.selector.entities) {
    filter_entities(window, keep,
                    [&](Entity entity) { return std::ranges::binary_search(*named, entity); });
  }
  for (const Term& term : row_all_of_) filter_by_term(window, keep, term, true);
  for (const TrackedChange change : tracked_changes_) filter_by_change(window, keep, change);
  for (const Term& term : row_none_of_) {
    if (!store_is_empty(*term.type)) filter_by_term(window, keep, term, false);
  }
  for (const Comparison& comparison : terms_.selector.where) {
    filter_by_value(window, keep, comparison);
  }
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

void Matcher::filter_by_term(const IterContext& window, std::uint8_t* keep, const Term& term,
                             bool wanted) const {
  if (is_sparse(*term.type)) {
    const SparseStore& store = storage_.sparse(*term.type);
    return filter_members(window, keep, wanted, store.members(), [&](Entity entity) {
      return !storage_.reclaimer.may_have_stale_value(entity.index()) ||
             store.at(entity.index())->owner == entity;
    });
  }
  const RelationStore& store = storage_.relations(*term.type);
  filter_members(window, keep, wanted, store.linked(Direction::outgoing), [&](Entity entity) {
    return !term.target || store.find(entity, *term.target) != nullptr;
  });
}

void Matcher::filter_by_change(const IterContext& window, std::uint8_t* keep,
                               TrackedChange change) const {
  const std::uint32_t seen = *cursor_;
  if (is_sparse(*change.type)) {
    const SparseStore& store = storage_.sparse(*change.type);
    const auto change_tick =
        change.kind == TrackedChange::Kind::changes ? &SparseEntry::changed : &SparseEntry::added;
    return filter_entities(window, keep,
                           [&](Entity entity) { return store.find(entity)->*change_tick > seen; });
  }
  const std::uint32_t* const change_ticks =
      static_cast<const Chunk*>(window.chunk)->change_ticks_of(change)->rows.data() + window.begin;
  const std::uint32_t rows = window.end - window.begin;
  for (std::uint32_t i = 0; i < rows; ++i) keep[i] &= change_ticks[i] > seen ? 1 : 0;
}

void Matcher::filter_by_value(const IterContext& window, std::uint8_t* keep,
                              const Comparison& comparison) const {
  const Type& type = *comparison.field.type;
  const FieldLayout& field = type.layout().fields()[comparison.field.index];
  if (field.type == FieldType::compound) {
    return filter_entities(window, keep, [&](Entity entity) {
      return part_matches(field, storage_.cell(entity, type, field), comparison);
    });
  }
  const auto by = [&]<class V>(const V& value, auto compare) {
    const auto test = [&](const V& held) { return compare(held, value); };
    if (is_sparse(type)) {
      return filter_entities(window, keep, [&](Entity entity) {
        return test(*reinterpret_cast<const V*>(storage_.cell(entity, type, field)));
      });
    }
    filter_column<V>(static_cast<const Chunk*>(window.chunk)->cells(type, field, window.begin),
                     window.end - window.begin, keep, test);
  };
  std::visit(
      [&](const auto& value) {
        with_comparator(comparison.op, [&](auto compare) { by(value, compare); });
      },
      comparison.value);
}

}  // namespace orrery::detail
