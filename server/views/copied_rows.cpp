#include "views/copied_rows.hpp"

#include <algorithm>
#include <map>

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

std::vector<std::vector<RowRun>> cut_into_pieces(std::span<const RowRun> runs,
                                                 std::span<const ComponentFields> components) {
  // A message allows 2 bytes more for each value, and needs room for its headings.
  std::size_t row_bytes = fixed_row_bytes(components);
  for (const ComponentFields& component : components) row_bytes += 2 * component.fields.size();
  const auto piece_rows = static_cast<std::uint32_t>(1 + mebibyte * 7 / 8 / row_bytes);

  std::vector<std::vector<RowRun>> pieces;
  std::uint32_t room = 0;
  for (RowRun rest : runs) {
    while (rest.count > 0) {
      if (room == 0) {
        pieces.emplace_back();
        room = piece_rows;
      }
      const std::uint32_t taken = std::min(room, rest.count);
      pieces.back().push_back({rest.segment, rest.first, taken});
      room -= taken;
      rest = {rest.segment, rest.first + taken, rest.count - taken};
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
