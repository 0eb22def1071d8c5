// The Matcher's tests of single terms, each on a window of rows.
#include <algorithm>
#include <array>
#include <functional>

#include "orrery/host/each_where.hpp"
#include "query/matcher.hpp"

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

/// Acts as the other overload, where every slot in `members` has it.
void filter_members(const IterContext& window, std::uint8_t* __restrict keep, bool wanted,
                    const SlotBitset& members) {
  const Entity* const entities = window.chunk->entities() + window.begin;
  const std::uint32_t rows = window.end - window.begin;
  // Stores to a local array cannot alias the set, so its page table stays in registers.
  std::array<std::uint8_t, Matcher::window_rows> holds;
  for (std::uint32_t i = 0; i < rows; ++i) holds[i] = members.contains(entities[i].index()) ? 1 : 0;
  const std::uint8_t unwanted = wanted ? 0 : 1;
  for (std::uint32_t i = 0; i < rows; ++i) keep[i] &= holds[i] ^ unwanted;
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

}  // namespace

// The order of the filters matters: the later ones read values that the earlier ones have shown the
// row to have.
void Matcher::filter_by_terms(const IterContext& window, std::uint8_t* keep,
                              bool with_none_of) const {
  std::fill_n(keep, window.end - window.begin, 1);
  if (const auto& named = terms_.selector.entities) {
    filter_entities(window, keep,
                    [&](Entity entity) { return std::ranges::binary_search(*named, entity); });
  }
  for (const Term& term : row_all_of_) filter_by_term(window, keep, term, true);
  for (const TrackedChange change : tracked_changes_) filter_by_change(window, keep, change);
  for (const Term& term : row_none_of_) {
    if (with_none_of && !store_is_empty(*term.type)) filter_by_term(window, keep, term, false);
  }
  for (const Comparison& comparison : terms_.selector.where) {
    filter_by_value(window, keep, comparison);
  }
}

const SlotBitset& Matcher::slots_of(const Term& term) const {
  return is_sparse(*term.type) ? storage_.sparse(*term.type).members()
                               : storage_.relations(*term.type).linked(Direction::outgoing);
}

bool Matcher::is_told_by_slot(const Term& term) const {
  return is_sparse(*term.type) ? !storage_.reclaimer.may_have_stale_values() : !term.target;
}

[[gnu::flatten]] void Matcher::filter_by_term(const IterContext& window, std::uint8_t* keep,
                                              const Term& term, bool wanted) const {
  const SlotBitset& slots = slots_of(term);
  if (is_told_by_slot(term)) return filter_members(window, keep, wanted, slots);
  if (term.target) {
    const RelationStore& store = storage_.relations(*term.type);
    return filter_members(window, keep, wanted, slots, [&, target = *term.target](Entity entity) {
      return store.find(entity, target) != nullptr;
    });
  }
  const SparseStore& store = storage_.sparse(*term.type);
  filter_members(window, keep, wanted, slots, [&](Entity entity) {
    return !storage_.reclaimer.may_have_stale_value(entity.index()) ||
           store.at(entity.index())->owner == entity;
  });
}

[[gnu::flatten]] void Matcher::prefetch_values(const IterContext& window,
                                               const std::uint8_t* keep) const {
  if (fetched_.empty()) return;
  const Entity* const entities = window.chunk->entities() + window.begin;
  const std::uint32_t rows = window.end - window.begin;
  // Where rows are in the order of their slots, the CPU prefetches well enough by itself.
  if (entities[rows - 1].index() - entities[0].index() < 4 * rows) return;
  const EntitySlot* const slots = storage_.entities.locator().slots;
  for (const SparseStore* store : fetched_) {
    host::each_where(
        rows, [&](std::uint32_t i) { return keep[i] != 0; },
        [&](std::uint32_t i) {
          __builtin_prefetch(store->at(entities[i].index()));
          __builtin_prefetch(slots + entities[i].index());
          // g++ drops a call that does nothing but prefetch.
          asm volatile("");
        });
  }
}

void Matcher::filter_by_change(const IterContext& window, std::uint8_t* keep,
                               TrackedChange change) const {
  const std::uint32_t seen = *cursor_;
  if (is_sparse(*change.type)) {
    const SparseStore& store = storage_.sparse(*change.type);
    return filter_entities(window, keep, [&](Entity entity) {
      return store.at(entity.index())->tick(change.kind) > seen;
    });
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
