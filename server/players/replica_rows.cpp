#include "players/replica_rows.hpp"

#include <algorithm>
#include <orrery/packed.hpp>

#include "views/coordinates.hpp"
#include "views/shared_values.hpp"

namespace orrery::server {

void ReplicaTable::add(const PlayerSchema& schema, const QueryCopy::Table& table, Reach reach) {
  const Rows& rows = table.rows;
  entities = rows.entities;
  first_cell.resize(schema.types.size());
  for (const Type* type : table.components) {
    const int index = schema.index_of(*type);
    // A view may hold a type only for its position, or because it hides the entity.
    if (index < 0 || schema.types[index].reach < reach) continue;
    const auto& fields = schema.types[index].fields;
    types.insert(std::ranges::upper_bound(types, index), static_cast<std::uint8_t>(index));
    first_cell[index] = static_cast<std::uint32_t>(cells.size());
    // A type's shown fields are its first columns.
    std::size_t column =
        std::ranges::find(rows.fields, type, &FieldRef::type) - rows.fields.begin();
    for (const host::ShownType::Field& field : fields) {
      const Column& values = rows.columns[column];
      const auto shared = table.shared.find(column++);
      cells.push_back({values.type(), values.data(values.type()),
                       field.precision == 0 ? 0 : 1 / field.precision,
                       shared == table.shared.end() ? nullptr : &shared->second});
    }
  }
  for (const FieldRef& axis : schema.axes) {
    const auto found = std::ranges::find(rows.fields, axis);
    if (found == rows.fields.end()) return axes.clear();
    axes.push_back(&rows.columns[found - rows.fields.begin()]);
  }
}

std::optional<std::array<double, 3>> ReplicaTable::position(std::size_t row) const {
  if (axes.empty()) return std::nullopt;
  std::array<double, 3> at{};
  for (std::size_t i = 0; i < axes.size(); ++i) at.at(i) = coordinate_of(axes[i]->at(row));
  return at;
}

ReplicaRows::ReplicaRows(const PlayerSchema& schema, const QueryCopy& copy, Reach reach) {
  tables.reserve(copy.tables.size());
  for (const QueryCopy::Table& table : copy.tables) tables.emplace_back().add(schema, table, reach);
  for (const QueryCopy::Table& table : copy.relations) {
    const auto type = static_cast<std::uint8_t>(schema.index_of(*table.components[0]));
    const std::vector<Entity>& sources = table.rows.entities;
    for (std::size_t first = 0, end = 0; first < sources.size(); first = end) {
      while (end < sources.size() && sources[end] == sources[first]) ++end;
      links_by_source[sources[first].id()].push_back({type, &table, first, end});
    }
  }
}

std::optional<Bytes> pack_links(const ReplicaRows::Links& links,
                                const std::function<bool(Entity)>& shows) {
  const QueryCopy::Table& table = *links.table;
  std::vector<std::size_t> rows;
  for (std::size_t row = links.first; row < links.end; ++row) {
    if (shows(table.target(row))) rows.push_back(row);
  }
  if (rows.empty()) return std::nullopt;
  std::ranges::sort(rows, {}, [&](std::size_t row) { return table.target(row); });

  PackedWriter map;
  map.count(rows.size());
  const std::vector<Column>& columns = table.rows.columns;
  for (const std::size_t row : rows) {
    map.value(table.target(row));
    if (columns.empty()) map.value(std::uint8_t{0});
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const bool compound = columns[i].type() == FieldType::compound;
      map.value(compound ? Scalar(packed_of(table, i, row)) : columns[i].at(row));
    }
  }
  return map.finish().bytes;
}

}  // namespace orrery::server
