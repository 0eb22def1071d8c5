#include "views/delta.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "views/shared_values.hpp"
#include "views/value_diff.hpp"

namespace orrery::server {
namespace {

using Table = QueryCopy::Table;
using Parts = std::vector<DeltaPart>;
using PartKind = DeltaPart::Kind;
using RowNumbers = std::vector<std::uint32_t>;
using ColumnNumbers = std::vector<std::size_t>;

/// How the rows of two copies of a table correspond.
struct RowMatch {
  /// The rows that are in both copies, as their numbers in each.
  RowNumbers before;
  RowNumbers after;
  /// The rows that only the first copy has, and those that only the second has.
  RowNumbers gone;
  RowNumbers added;
};

/// A view's rows mostly keep their order, so this walks both lists in step, and hashes only the
/// rows that are left unmatched. `key_of(rows, row)` identifies a row.
template <class KeyOf>
RowMatch match_rows(const Rows& held, const Rows& next, KeyOf key_of) {
  constexpr std::size_t look_ahead = 8;
  RowMatch match;
  match.before.reserve(next.count);
  match.after.reserve(next.count);
  const auto pair = [&](std::uint32_t before, std::uint32_t after) {
    match.before.push_back(before);
    match.after.push_back(after);
  };
  RowNumbers unpaired;
  absl::flat_hash_map<decltype(key_of(held, 0)), std::uint32_t> skipped;
  std::uint32_t at = 0;
  const auto skip_to = [&](std::size_t end) {
    for (; at < end; ++at) skipped.try_emplace(key_of(held, at), at);
  };
  for (std::uint32_t row = 0; row < next.count; ++row) {
    const std::size_t end = std::min(held.count, at + look_ahead);
    std::size_t found = at;
    while (found < end && key_of(held, found) != key_of(next, row)) ++found;
    if (found == end) {
      unpaired.push_back(row);
      continue;
    }
    skip_to(found);
    pair(at++, row);
  }
  skip_to(held.count);

  for (const std::uint32_t row : unpaired) {
    const auto found = skipped.extract(key_of(next, row));
    found ? pair(found.mapped(), row) : match.added.push_back(row);
  }
  for (const auto& [key, row] : skipped) match.gone.push_back(row);
  std::ranges::sort(match.gone);
  return match;
}

/// Copies some rows of a table, with only some of its columns. The result shares no value.
Table select_cells(const Table& table, const RowNumbers& numbers, const ColumnNumbers& columns) {
  const auto pick = [&](const auto& from, auto&& to) {
    std::ranges::transform(numbers, to.begin(), [&](std::uint32_t row) { return from[row]; });
  };
  const auto pick_ids = [&](const std::vector<Entity>& from) {
    std::vector<Entity> to(from.empty() ? 0 : numbers.size());
    if (!from.empty()) pick(from, to);
    return to;
  };
  Rows rows{.count = numbers.size(),
            .entities = pick_ids(table.rows.entities),
            .targets = pick_ids(table.rows.targets)};
  rows.fields.reserve(columns.size());
  rows.columns.reserve(columns.size());
  for (const std::size_t i : columns) {
    const Column& from = table.rows.columns[i];
    rows.fields.push_back(table.rows.fields[i]);
    Column& to = rows.columns.emplace_back(from.type(), rows.count);
    with_value_type(from.type(), [&]<class V>() { pick(from.as<V>(), to.as<V>()); });
    for (std::size_t k = 0; table.shared.contains(i) && k < numbers.size(); ++k) {
      to.as<Packed>()[k] = packed_of(table, i, numbers[k]);
    }
  }
  return {table.components, std::move(rows)};
}

void add_rows(PartKind kind, const Table& table, const RowNumbers& numbers, Parts& parts) {
  if (numbers.empty()) return;
  ColumnNumbers all(table.rows.columns.size());
  std::iota(all.begin(), all.end(), 0);
  parts.push_back({kind, select_cells(table, numbers, all)});
}

void add_table(PartKind kind, const Table& table, Parts& parts) {
  if (table.shared.empty()) return parts.push_back({kind, table});
  RowNumbers all(table.rows.count);
  std::iota(all.begin(), all.end(), 0);
  add_rows(kind, table, all, parts);
}

bool same_packed(const Packed& a, const Packed& b) {
  return &a == &b || same_bytes(a.bytes, b.bytes);
}

/// Returns the edits from one cell to another, or null if it is cheaper to send the new value.
std::shared_ptr<const DeltaEdits> edits_between(const Table& held, std::size_t old_row,
                                                const Table& next, std::size_t new_row,
                                                std::size_t column) {
  // More edits than this cost each stream more to encode than to find.
  constexpr std::size_t max_kept_edits = 1024;
  const auto* const old = shared_value_of(held, column, old_row);
  const auto* const now = shared_value_of(next, column, new_row);
  SharedValue::KeptEdits* const kept =
      old != nullptr && now != nullptr ? (*now)->kept.get() : nullptr;
  std::unique_lock<std::mutex> lock;
  if (kept != nullptr) {
    lock = std::unique_lock(kept->mutex);
    if (kept->from.lock() == *old) return kept->edits;
  }

  // Edits that are kept outlive this view, and so must not point into its path's shape.
  const FieldRef& field = now != nullptr ? (*now)->field : next.rows.fields[column];
  const std::size_t heading_bytes = 8 + field.type->name().size() + field.field().name.size();
  std::optional<DeltaEdits> found =
      diff_values({field.shape(), packed_of(held, column, old_row)},
                  {field.shape(), packed_of(next, column, new_row)}, heading_bytes);
  auto edits = found ? std::make_shared<const DeltaEdits>(std::move(*found)) : nullptr;
  if (kept != nullptr && (!edits || edits->size() <= max_kept_edits)) {
    kept->from = *old;
    kept->edits = edits;
  }
  return edits;
}

template <class V>
bool same(const V& a, const V& b) {
  if constexpr (std::is_floating_point_v<V>) {
    using Bits = std::conditional_t<sizeof(V) == 4, std::uint32_t, std::uint64_t>;
    return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
  } else {
    return a == b;
  }
}

/// Finds the cells that changed in the rows that two copies of a table share, and packs them into
/// tables. Columns that changed in many of the changed rows share one table, unchanged cells and
/// all. Any other column is sent for its own rows only. A compound value that is edited counts as
/// unchanged, and is in no table.
class Updates {
 public:
  Updates(const Table& held, const Table& next, const RowMatch& match)
      : held_(held), next_(next), match_(match) {}

  void add_to(Parts& parts, PartKind kind) {
    Marks changed_rows(match_.after.size());
    std::vector<std::pair<std::size_t, Change>> changes;
    for (std::size_t i = 0; i < next_.rows.columns.size(); ++i) {
      if (next_.rows.columns[i].type() == FieldType::compound) add_edits(i, parts);
      const Change change = mark(i, changed_rows);
      if (change.cells != 0) changes.emplace_back(i, change);
    }
    if (changes.empty()) return;

    RowNumbers rows = numbers_of(changed_rows);
    ColumnNumbers dense;
    std::map<RowNumbers, ColumnNumbers> sparse;
    for (const auto& [i, change] : changes) {
      (is_sparse(i, change, rows) ? sparse[changed_in({i})] : dense).push_back(i);
    }
    if (!sparse.empty()) rows = changed_in(dense);
    if (!dense.empty()) parts.push_back({kind, select_cells(next_, rows, dense)});
    for (const auto& [own_rows, columns] : sparse) {
      parts.push_back({kind, select_cells(next_, own_rows, columns)});
    }
  }

 private:
  /// A flag for each of the shared rows.
  using Marks = std::vector<std::uint8_t>;

  /// How much of a column changed.
  struct Change {
    std::size_t cells = 0;
    std::size_t bytes = 0;
  };

  template <class V>
  static std::size_t bytes_of(const V& cell) {
    if constexpr (is_text<V>) return 2 + cell.size();
    return sizeof(V);
  }

  /// Adds the edits of a compound column, and notes which of its values are replaced instead.
  void add_edits(std::size_t column, Parts& parts) {
    std::vector<std::size_t>& replaced = replaced_[column];
    for (std::size_t k = 0; k < match_.after.size(); ++k) {
      const std::size_t old_row = match_.before[k];
      const std::size_t row = match_.after[k];
      if (same_packed(packed_of(held_, column, old_row), packed_of(next_, column, row))) continue;
      if (auto edits = edits_between(held_, old_row, next_, row, column)) {
        parts.push_back({.kind = PartKind::edited,
                         .cell = {next_.entity(row), next_.target(row), next_.rows.fields[column],
                                  std::move(edits)}});
      } else {
        replaced.push_back(k);
      }
    }
  }

  /// Sets the flags of the rows in which the column changed.
  Change mark(std::size_t column, Marks& marks) const {
    if (const auto replaced = replaced_.find(column); replaced != replaced_.end()) {
      for (const std::size_t k : replaced->second) marks[k] = 1;
      return {replaced->second.size()};
    }
    return with_value_type(next_.rows.columns[column].type(), [&]<class V>() {
      const V* const before = held_.rows.columns[column].as<V>().data();
      const V* const after = next_.rows.columns[column].as<V>().data();
      const std::span<const std::uint32_t> old_rows = match_.before;
      const std::span<const std::uint32_t> new_rows = match_.after;
      std::uint8_t* const flags = marks.data();
      Change change;
      for (std::size_t k = 0; k < new_rows.size(); ++k) {
        const std::uint8_t differs = same(before[old_rows[k]], after[new_rows[k]]) ? 0 : 1;
        flags[k] |= differs;
        change.cells += differs;
        change.bytes += differs * bytes_of(after[new_rows[k]]);
      }
      return change;
    });
  }

  [[nodiscard]] RowNumbers numbers_of(const Marks& marks) const {
    RowNumbers rows;
    rows.reserve(std::ranges::count(marks, 1));
    for (std::size_t k = 0; k < marks.size(); ++k) {
      if (marks[k] != 0) rows.push_back(match_.after[k]);
    }
    return rows;
  }

  [[nodiscard]] RowNumbers changed_in(const ColumnNumbers& columns) const {
    Marks marks(match_.after.size());
    for (const std::size_t column : columns) mark(column, marks);
    return numbers_of(marks);
  }

  /// Whether a table of its own would cost the column less than its unchanged cells in `rows`.
  [[nodiscard]] bool is_sparse(std::size_t column, Change change, const RowNumbers& rows) const {
    if (change.cells == rows.size()) return false;
    if (replaced_.contains(column)) return true;
    std::size_t own_bytes = 8 + change.cells * (next_.rows.targets.empty() ? 8 : 16) + change.bytes;
    for (const Type* component : next_.components) own_bytes += 2 + component->name().size();
    return with_value_type(next_.rows.columns[column].type(), [&]<class V>() {
      const std::span cells = next_.rows.columns[column].as<V>();
      std::size_t shared_bytes = 0;
      for (const std::uint32_t row : rows) shared_bytes += bytes_of(cells[row]);
      return own_bytes < shared_bytes;
    });
  }

  const Table& held_;
  const Table& next_;
  const RowMatch& match_;
  /// For each compound column, the shared rows whose value is sent whole.
  std::map<std::size_t, std::vector<std::size_t>> replaced_;
};

/// An entity that only moved to another table has not left.
void add_left(std::vector<Entity> left, Parts& parts) {
  if (left.empty()) return;
  std::ranges::sort(left);
  std::vector<Entity> moved;
  for (const DeltaPart& part : parts) {
    if (part.kind != PartKind::entered) continue;
    std::ranges::copy_if(part.table.rows.entities, std::back_inserter(moved),
                         [&](Entity entity) { return std::ranges::binary_search(left, entity); });
  }
  std::ranges::sort(moved);
  std::erase_if(left, [&](Entity entity) { return std::ranges::binary_search(moved, entity); });
  if (!left.empty()) parts.push_back({PartKind::left, {.rows = rows_of(std::move(left))}});
}

/// If `same_fields` is false, every entity of `next` counts as entered.
void diff_entities(std::span<const Table> held, std::span<const Table> next, bool same_fields,
                   Parts& parts) {
  std::vector<Entity> left;
  std::vector<bool> matched(held.size());
  for (const Table& table : next) {
    const auto old = std::ranges::find(held, table.components, &Table::components);
    if (!same_fields || old == held.end()) {
      add_table(PartKind::entered, table, parts);
      continue;
    }
    matched[old - held.begin()] = true;
    const RowMatch match = match_rows(old->rows, table.rows, [](const Rows& rows, std::size_t row) {
      return rows.entities[row].id();
    });
    for (const std::uint32_t row : match.gone) left.push_back(old->rows.entities[row]);
    add_rows(PartKind::entered, table, match.added, parts);
    Updates(*old, table, match).add_to(parts, PartKind::updated);
  }
  for (std::size_t i = 0; i < held.size(); ++i) {
    if (!matched[i]) std::ranges::copy(held[i].rows.entities, std::back_inserter(left));
  }
  add_left(std::move(left), parts);
}

/// Finds the table that has the same fields of the same type as `wanted`, or returns null.
template <class Tables, class Projection = std::identity>
const Table* counterpart(const Table& wanted, const Tables& tables, Projection table_of = {}) {
  for (const auto& candidate : tables) {
    const Table& table = table_of(candidate);
    if (table.components == wanted.components && table.rows.fields == wanted.rows.fields) {
      return &table;
    }
  }
  return nullptr;
}

void diff_relations(std::span<const Table> held, std::span<const Table> next, Parts& parts) {
  for (const Table& old : held) {
    if (counterpart(old, next) != nullptr) continue;
    const Rows& rows = old.rows;
    parts.push_back(
        {PartKind::unrelated, {old.components, {rows.count, rows.entities, rows.targets}}});
  }
  for (const Table& table : next) {
    const Table* const old = counterpart(table, held);
    if (old == nullptr) {
      add_table(PartKind::related, table, parts);
      continue;
    }
    const RowMatch match = match_rows(old->rows, table.rows, [](const Rows& rows, std::size_t row) {
      return std::pair(rows.entities[row].id(), rows.targets[row].id());
    });
    if (!match.gone.empty())
      parts.push_back({PartKind::unrelated, select_cells(*old, match.gone, {})});
    add_rows(PartKind::related, table, match.added, parts);
    Updates(*old, table, match).add_to(parts, PartKind::related);
  }
}

void diff_resources(const Frame::Content& held, const Frame::Content& next, Parts& parts) {
  const auto table_of = [](const auto& copy) -> const Table& { return copy->tables[0]; };
  for (const auto& copy : held.resources) {
    if (counterpart(table_of(copy), next.resources, table_of) != nullptr) continue;
    parts.push_back({PartKind::resources_left, {table_of(copy).components, {.count = 1}}});
  }
  for (const auto& copy : next.resources) {
    const Table& table = table_of(copy);
    const Table* const old = counterpart(table, held.resources, table_of);
    if (old == nullptr) {
      add_table(PartKind::resources, table, parts);
    } else if (old != &table) {
      Updates(*old, table, {.before = {0}, .after = {0}}).add_to(parts, PartKind::resources);
    }
  }
}

}  // namespace

Parts delta_between(const Frame::Content& held, const Frame::Content& next) {
  const bool same_fields =
      held.open.view && held.open.view->read.projection == next.open.view->read.projection;
  Parts parts;
  diff_entities(held.copy.tables, next.copy.tables, same_fields, parts);
  diff_relations(held.copy.relations, next.copy.relations, parts);
  diff_resources(held, next, parts);
  if (!std::ranges::is_sorted(parts, {}, &DeltaPart::kind)) {
    std::ranges::sort(parts, {}, &DeltaPart::kind);
  }
  return parts;
}

bool same_row(const Table& a, const Table& b) {
  const auto same_cell = [](const Column& left, const Column& right) {
    return with_value_type(left.type(),
                           [&]<class V>() { return same(left.as<V>()[0], right.as<V>()[0]); });
  };
  return a.shared == b.shared && std::ranges::equal(a.rows.columns, b.rows.columns, same_cell);
}

}  // namespace orrery::server
