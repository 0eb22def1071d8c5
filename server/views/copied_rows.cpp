#include "views/copied_rows.hpp"

#include <algorithm>
#include <map>

#include "views/column_batch.hpp"

namespace orrery::server {
namespace {

/// Some consecutive values of one part.
struct PartRange {
  const TableCopy::Part* part;
  std::size_t first;
  std::size_t count;
};

std::vector<PartRange> ranges_of(const TableCopy& copy, std::span<const RowRun> runs,
                                 const Type& type) {
  std::vector<PartRange> ranges;
  ranges.reserve(runs.size());
  for (const RowRun run : runs) {
    const TableCopy::Part* const part = copy.segments()[run.segment].find(type);
    if (part == nullptr) continue;
    const auto [first, count] = part->values_of(run);
    if (count != 0) ranges.push_back({part, first, count});
  }
  return ranges;
}

/// Adds a column for each of the fields. The ranges have a value for each row.
void gather_columns(std::span<const PartRange> ranges, std::span<const FieldRef> fields,
                    Rows& rows) {
  if (ranges.empty()) return;
  const std::vector<FieldRef>& copied = ranges[0].part->named->fields;
  for (const FieldRef& field : fields) {
    const std::size_t index = std::ranges::find(copied, field) - copied.begin();
    rows.fields.push_back(field);
    Column& column = rows.columns.emplace_back(field.shape().type(), rows.count);
    with_value_type(column.type(), [&]<class V>() {
      V* to = column.as<V>().data();
      for (const auto& [part, first, count] : ranges) {
        to = std::copy_n(static_cast<const V*>(part->cells[index]) + first, count, to);
      }
    });
  }
}

/// Shortens the run to the rows that are alike in having the part or not, and returns which.
bool starts_with_part(const TableCopy::Part* part, RowRun& run) {
  if (part == nullptr || part->rows.empty()) return part != nullptr;
  const auto next = std::ranges::lower_bound(part->rows, run.first);
  if (next == part->rows.end()) return false;
  run.count = std::clamp(*next - run.first, 1U, run.count);
  return *next == run.first;
}

std::size_t text_bytes_at(const Column& column, std::size_t index) {
  return with_value_type(column.type(), [&]<class V>() -> std::size_t {
    if constexpr (is_text<V>) return column.as<V>()[index].size();
    if constexpr (std::is_same_v<V, Packed>) return column.as<V>()[index].bytes.size();
    return 0;
  });
}

/// The size in a table of the run's first row, which takes `fixed` bytes and its text. For a
/// relation, each of the row's targets takes as much.
std::size_t first_row_bytes(const TableCopy& copy, RowRun run,
                            std::span<const ComponentFields> types, std::size_t fixed) {
  std::size_t rows = 0;
  std::size_t text = 0;
  for (const ComponentFields& named : types) {
    const TableCopy::Part* const part = copy.segments()[run.segment].find(*named.type);
    if (part == nullptr) continue;
    const auto [first, count] = part->values_of({run.segment, run.first});
    rows = count;
    for (const Column& column : part->columns) {
      for (std::size_t i = first; i < first + count; ++i) text += text_bytes_at(column, i);
    }
  }
  return rows * fixed + text;
}

}  // namespace

std::vector<TablePlan> plan_tables(const TableCopy& copy, std::span<const RowRun> runs,
                                   std::span<const ComponentFields> projection) {
  // Each key has a flag for each component, so the rows that lack one come first.
  std::map<std::string, std::vector<RowRun>> groups;
  std::string has(projection.size(), 0);
  for (RowRun rest : runs) {
    for (RowRun alike; rest.count > 0; rest.first += alike.count, rest.count -= alike.count) {
      alike = rest;
      for (std::size_t i = 0; i < projection.size(); ++i) {
        const TableCopy::Part* const part = copy.segments()[rest.segment].find(*projection[i].type);
        has[i] = starts_with_part(part, alike) ? 1 : 0;
      }
      append_row(groups[has], alike);
    }
  }
  std::vector<TablePlan> plans;
  for (auto& [flags, rows] : groups) {
    TablePlan& plan = plans.emplace_back(TablePlan{.runs = std::move(rows)});
    for (std::size_t i = 0; i < projection.size(); ++i) {
      if (flags[i] != 0) plan.components.push_back(projection[i]);
    }
  }
  return plans;
}

std::vector<std::vector<RowRun>> cut_into_pieces(const TableCopy& copy,
                                                 std::span<const RowRun> runs,
                                                 std::span<const ComponentFields> types) {
  // A message allows 2 bytes more for each value, and needs room for its headings.
  constexpr std::size_t piece_bytes = mebibyte * 7 / 8;
  std::size_t fixed = fixed_row_bytes(types);
  bool varies = false;
  for (const auto& [type, fields] : types) {
    const bool has_targets = type->kind() == Kind::relation;
    fixed += 2 * fields.size() + (has_targets ? sizeof(Entity) : 0);
    varies = varies || has_targets || !std::ranges::all_of(fields, is_batched);
  }

  std::vector<std::vector<RowRun>> pieces;
  std::size_t room = 0;
  for (RowRun rest : runs) {
    for (std::uint32_t taken = 1; rest.count > 0; rest.first += taken, rest.count -= taken) {
      const std::size_t bytes = varies ? first_row_bytes(copy, rest, types, fixed) : fixed;
      if (bytes == 0) continue;
      if (bytes > room) {
        pieces.emplace_back();
        room = std::max(piece_bytes, bytes);
      }
      if (!varies) taken = std::min(static_cast<std::uint32_t>(room / bytes), rest.count);
      append_row(pieces.back(), {rest.segment, rest.first, taken});
      room -= taken * bytes;
    }
  }
  return pieces;
}

QueryCopy::Table make_table(const TableCopy& copy, std::span<const RowRun> runs,
                            std::span<const ComponentFields> components) {
  QueryCopy::Table table;
  std::vector<Entity>& entities = table.rows.entities;
  for (const RowRun run : runs) table.rows.count += run.count;
  entities.reserve(table.rows.count);
  for (const auto& [segment, first, count] : runs) {
    const std::span<const Entity> ids = copy.segments()[segment].entities.subspan(first, count);
    entities.insert(entities.end(), ids.begin(), ids.end());
  }
  for (const auto& [type, fields] : components) {
    table.components.push_back(type);
    gather_columns(ranges_of(copy, runs, *type), fields, table.rows);
  }
  return table;
}

QueryCopy::Table make_links(const TableCopy& copy, std::span<const RowRun> runs,
                            const ComponentFields& relation) {
  QueryCopy::Table table{{relation.type}};
  for (const RowRun run : runs) {
    const TableCopy::Segment& segment = copy.segments()[run.segment];
    const TableCopy::Part* const part = segment.find(*relation.type);
    if (part == nullptr) continue;
    const auto [first, count] = part->values_of(run);
    for (std::size_t i = first; i < first + count; ++i) {
      table.rows.entities.push_back(segment.entities[part->rows[i]]);
      table.rows.targets.push_back(part->targets[i]);
    }
  }
  table.rows.count = table.rows.entities.size();
  gather_columns(ranges_of(copy, runs, *relation.type), relation.fields, table.rows);
  return table;
}

QueryCopy make_copy(const TableCopy& copy, std::span<const RowRun> runs, const QueryRead& read) {
  QueryCopy result;
  std::vector<RowRun> sources;
  for (const TablePlan& plan : plan_tables(copy, runs, read.projection)) {
    result.tables.push_back(make_table(copy, plan.runs, plan.components));
    result.matched += result.tables.back().rows.count;
    sources.insert(sources.end(), plan.runs.begin(), plan.runs.end());
  }
  for (const ComponentFields& relation : read.relations) {
    QueryCopy::Table links = make_links(copy, sources, relation);
    if (links.rows.count != 0) result.relations.push_back(std::move(links));
  }
  return result;
}

RowFinder::RowFinder(const TableCopy& copy) {
  std::size_t rows = 0;
  for (const TableCopy::Segment& segment : copy.segments()) rows += segment.entities.size();
  rows_.reserve(rows);
  for (const RowRun run : copy.all_rows()) {
    const std::span<const Entity> ids = copy.segments()[run.segment].entities;
    for (std::uint32_t row = 0; row < run.count; ++row) {
      rows_.try_emplace(ids[row].id(), run.segment, row);
    }
  }
}

std::optional<RowRun> RowFinder::find(Entity entity) const {
  const auto found = rows_.find(entity.id());
  if (found == rows_.end()) return std::nullopt;
  return RowRun{found->second.first, found->second.second};
}

}  // namespace orrery::server
