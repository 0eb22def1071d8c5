#include "views/delta.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>

namespace orrery::server {
namespace {

using Table = QueryCopy::Table;
using RowNumbers = std::vector<std::uint32_t>;

constexpr std::uint32_t no_row = ~0U;

/// For each entity of `next`, its row in `held`, or `no_row`. A view's rows mostly keep their
/// order, so this walks both lists in step, and hashes only the rows that are left unmatched.
RowNumbers match_rows(std::span<const Entity> held, std::span<const Entity> next,
                      std::vector<Entity>& gone) {
  constexpr std::size_t look_ahead = 8;
  RowNumbers rows(next.size(), no_row);
  RowNumbers unpaired;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> skipped;
  std::uint32_t at = 0;
  const auto skip_to = [&](std::size_t end) {
    for (; at < end; ++at) skipped.try_emplace(held[at].id(), at);
  };
  for (std::uint32_t row = 0; row < next.size(); ++row) {
    const std::size_t end = std::min(held.size(), at + look_ahead);
    std::size_t match = at;
    while (match < end && held[match] != next[row]) ++match;
    if (match == end) {
      unpaired.push_back(row);
      continue;
    }
    skip_to(match);
    rows[row] = at++;
  }
  skip_to(held.size());

  for (const std::uint32_t row : unpaired) {
    if (const auto match = skipped.extract(next[row].id())) rows[row] = match.mapped();
  }
  for (const auto& [id, row] : skipped) gone.emplace_back(id);
  return rows;
}

/// Copies some rows of a table, with only the `wanted` columns.
Table select_rows(const Table& table, const RowNumbers& numbers, const std::vector<bool>& wanted) {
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

/// The entities that are in both tables, as their row numbers in each.
struct CommonRows {
  const Table* held = nullptr;
  RowNumbers before;
  RowNumbers after;
};

template <class V>
bool same(const V& a, const V& b) {
  if constexpr (std::is_floating_point_v<V>) {
    using Bits = std::conditional_t<sizeof(V) == 4, std::uint32_t, std::uint64_t>;
    return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
  } else {
    return a == b;
  }
}

/// Sets `changed` for the common rows whose value differs, and returns whether any does.
template <class V>
bool mark_changes(const V* before, const V* after, const CommonRows& common,
                  std::uint8_t* __restrict changed) {
  std::uint8_t any = 0;
  for (std::size_t k = 0; k < common.after.size(); ++k) {
    const std::uint8_t differs = same(before[common.before[k]], after[common.after[k]]) ? 0 : 1;
    changed[k] |= differs;
    any |= differs;
  }
  return any != 0;
}

void add_updates(const CommonRows& common, const Table& next, Delta& delta) {
  std::vector<std::uint8_t> row_changed(common.after.size());
  std::vector<bool> column_changed;
  column_changed.reserve(next.rows.columns.size());
  for (std::size_t i = 0; i < next.rows.columns.size(); ++i) {
    column_changed.push_back(with_value_type(next.rows.columns[i].type(), [&]<class V>() {
      const std::span before = common.held->rows.columns[i].as<V>();
      const std::span after = next.rows.columns[i].as<V>();
      return mark_changes(before.data(), after.data(), common, row_changed.data());
    }));
  }
  RowNumbers changed;
  changed.reserve(row_changed.size());
  for (std::size_t k = 0; k < row_changed.size(); ++k) {
    if (row_changed[k] != 0) changed.push_back(common.after[k]);
  }
  if (!changed.empty()) delta.updated.push_back(select_rows(next, changed, column_changed));
}

/// An entity that only moved to another table has not left. `delta.left` must be sorted.
void drop_moved_from_left(Delta& delta) {
  std::vector<Entity> moved;
  for (const Table& table : delta.entered) {
    std::ranges::copy_if(table.rows.entities, std::back_inserter(moved), [&](Entity entity) {
      return std::ranges::binary_search(delta.left, entity);
    });
  }
  std::ranges::sort(moved);
  std::erase_if(delta.left,
                [&](Entity entity) { return std::ranges::binary_search(moved, entity); });
}

}  // namespace

Delta delta_between(const QueryCopy& held, const QueryCopy& next, bool same_fields) {
  Delta delta;
  std::vector<bool> matched(held.tables.size());
  for (const Table& table : next.tables) {
    const auto match = std::ranges::find(held.tables, table.components, &Table::components);
    if (!same_fields || match == held.tables.end()) {
      delta.entered.push_back(table);
      continue;
    }
    matched[match - held.tables.begin()] = true;
    CommonRows common{&*match, match_rows(match->rows.entities, table.rows.entities, delta.left),
                      RowNumbers(table.rows.count)};
    RowNumbers entered;
    std::size_t common_count = 0;
    for (std::uint32_t row = 0; row < table.rows.count; ++row) {
      if (common.before[row] == no_row) {
        entered.push_back(row);
      } else {
        common.before[common_count] = common.before[row];
        common.after[common_count++] = row;
      }
    }
    common.after.resize(common_count);
    if (!entered.empty()) {
      delta.entered.push_back(
          select_rows(table, entered, std::vector(table.rows.columns.size(), true)));
    }
    add_updates(common, table, delta);
  }
  for (std::size_t i = 0; i < held.tables.size(); ++i) {
    if (!matched[i])
      std::ranges::copy(held.tables[i].rows.entities, std::back_inserter(delta.left));
  }
  std::ranges::sort(delta.left);
  drop_moved_from_left(delta);
  return delta;
}

}  // namespace orrery::server
