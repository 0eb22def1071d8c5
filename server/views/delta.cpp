#include "views/delta.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstring>

namespace orrery::server {
namespace {

using Table = QueryCopy::Table;
using RowNumbers = std::vector<std::uint32_t>;

constexpr std::uint32_t nowhere = ~0U;

/// For each entity of `next`, its row in `held`, or `nowhere`. The rows of a view mostly keep their
/// order, so it walks the two in step, and hashes only those that this leaves.
RowNumbers pair_up(std::span<const Entity> held, std::span<const Entity> next,
                   std::vector<Entity>& gone) {
  constexpr std::size_t look_ahead = 8;
  RowNumbers rows(next.size(), nowhere);
  RowNumbers unpaired;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> passed_over;
  std::uint32_t at = 0;
  const auto pass_up_to = [&](std::size_t end) {
    for (; at < end; ++at) passed_over.try_emplace(held[at].id(), at);
  };
  for (std::uint32_t row = 0; row < next.size(); ++row) {
    const std::size_t end = std::min(held.size(), at + look_ahead);
    std::size_t twin = at;
    while (twin < end && held[twin] != next[row]) ++twin;
    if (twin == end) {
      unpaired.push_back(row);
      continue;
    }
    pass_up_to(twin);
    rows[row] = at++;
  }
  pass_up_to(held.size());

  for (const std::uint32_t row : unpaired) {
    if (const auto twin = passed_over.extract(next[row].id())) rows[row] = twin.mapped();
  }
  for (const auto& [id, row] : passed_over) gone.emplace_back(id);
  return rows;
}

/// Some rows of a table, in the columns that are `wanted`.
Table excerpt(const Table& table, const RowNumbers& numbers, const std::vector<bool>& wanted) {
  const auto pick = [&](auto from, auto to) {
    std::ranges::transform(numbers, to, [&](std::uint32_t row) { return from[row]; });
  };
  Rows rows{.count = numbers.size(), .entities = std::vector<Entity>(numbers.size())};
  pick(table.rows.entities.begin(), rows.entities.begin());
  rows.fields.reserve(wanted.size());
  rows.columns.reserve(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!wanted[i]) continue;
    const Column& from = table.rows.columns[i];
    rows.fields.push_back(table.rows.fields[i]);
    Column& to = rows.columns.emplace_back(from.type(), rows.count);
    with_value_type(from.type(), [&]<class V>() { pick(from.as<V>(), to.as<V>().begin()); });
  }
  return {table.components, std::move(rows)};
}

/// The rows that are in both tables, by their numbers in each.
struct Stayers {
  const Table* held = nullptr;
  RowNumbers before;
  RowNumbers after;
};

template <class V>
bool same(const V& a, const V& b) {
  if constexpr (is_text<V>) {
    return a == b;
  } else {
    return std::memcmp(&a, &b, sizeof(V)) == 0;
  }
}

/// Sets `changed` for the stayers whose value differs, and returns whether any does.
template <class V>
bool note_changes(const V* before, const V* after, const Stayers& stayers,
                  std::uint8_t* __restrict changed) {
  std::uint8_t any = 0;
  for (std::size_t k = 0; k < stayers.after.size(); ++k) {
    const std::uint8_t differs = same(before[stayers.before[k]], after[stayers.after[k]]) ? 0 : 1;
    changed[k] |= differs;
    any |= differs;
  }
  return any != 0;
}

void add_updates(const Stayers& stayers, const Table& next, Delta& delta) {
  std::vector<std::uint8_t> row_changed(stayers.after.size());
  std::vector<bool> column_changed;
  column_changed.reserve(next.rows.columns.size());
  for (std::size_t i = 0; i < next.rows.columns.size(); ++i) {
    column_changed.push_back(with_value_type(next.rows.columns[i].type(), [&]<class V>() {
      const std::span before = stayers.held->rows.columns[i].as<V>();
      const std::span after = next.rows.columns[i].as<V>();
      return note_changes(before.data(), after.data(), stayers, row_changed.data());
    }));
  }
  RowNumbers changed;
  changed.reserve(row_changed.size());
  for (std::size_t k = 0; k < row_changed.size(); ++k) {
    if (row_changed[k] != 0) changed.push_back(stayers.after[k]);
  }
  if (!changed.empty()) delta.updated.push_back(excerpt(next, changed, column_changed));
}

/// One that has only changed tables has not left. `left` is sorted.
void keep_those_that_enter_again(Delta& delta) {
  std::vector<Entity> again;
  for (const Table& table : delta.entered) {
    std::ranges::copy_if(table.rows.entities, std::back_inserter(again), [&](Entity entity) {
      return std::ranges::binary_search(delta.left, entity);
    });
  }
  std::ranges::sort(again);
  std::erase_if(delta.left,
                [&](Entity entity) { return std::ranges::binary_search(again, entity); });
}

}  // namespace

Delta delta_between(const QueryCopy& held, const QueryCopy& next, bool same_fields) {
  Delta delta;
  std::vector<bool> has_twin(held.tables.size());
  for (const Table& table : next.tables) {
    const auto twin = std::ranges::find(held.tables, table.components, &Table::components);
    if (!same_fields || twin == held.tables.end()) {
      delta.entered.push_back(table);
      continue;
    }
    has_twin[twin - held.tables.begin()] = true;
    Stayers stayers{&*twin, pair_up(twin->rows.entities, table.rows.entities, delta.left),
                    RowNumbers(table.rows.count)};
    RowNumbers entered;
    std::size_t stayed = 0;
    for (std::uint32_t row = 0; row < table.rows.count; ++row) {
      if (stayers.before[row] == nowhere) {
        entered.push_back(row);
      } else {
        stayers.before[stayed] = stayers.before[row];
        stayers.after[stayed++] = row;
      }
    }
    stayers.after.resize(stayed);
    if (!entered.empty()) {
      delta.entered.push_back(
          excerpt(table, entered, std::vector(table.rows.columns.size(), true)));
    }
    add_updates(stayers, table, delta);
  }
  for (std::size_t i = 0; i < held.tables.size(); ++i) {
    if (!has_twin[i])
      std::ranges::copy(held.tables[i].rows.entities, std::back_inserter(delta.left));
  }
  std::ranges::sort(delta.left);
  keep_those_that_enter_again(delta);
  return delta;
}

}  // namespace orrery::server
