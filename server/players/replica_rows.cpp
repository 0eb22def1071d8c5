#include "players/replica_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <orrery/packed.hpp>

#include "views/coordinates.hpp"
#include "views/shared_values.hpp"

namespace orrery::server {
namespace {

std::uint64_t rounded_count(double value, double scale) {
  // A client can then do all of its arithmetic in doubles.
  constexpr double max_count = 0x1p48;
  // Adding this rounds off the fraction and leaves the integer in the low bits, which vectorises.
  constexpr double rounder = 0x1.8p52;
  const double count = std::min(std::max(value * scale, -max_count), max_count);
  return std::bit_cast<std::uint64_t>((std::isnan(count) ? 0 : count) + rounder) -
         std::bit_cast<std::uint64_t>(rounder);
}

template <class V>
std::uint64_t number_of(const V& value, double scale) {
  if constexpr (std::is_floating_point_v<V>) {
    using Bits = std::conditional_t<sizeof(V) == 4, std::uint32_t, std::uint64_t>;
    return scale == 0 ? std::bit_cast<Bits>(value) : rounded_count(value, scale);
  } else if constexpr (std::is_same_v<V, Entity>) {
    return value.id();
  } else {
    using Wide = std::conditional_t<std::is_signed_v<V>, std::int64_t, std::uint64_t>;
    return static_cast<std::uint64_t>(Wide{value});
  }
}

bool is_integer(FieldType type) {
  return with_value_type(type, []<class V>() { return std::is_integral_v<V>; });
}

std::vector<std::uint64_t> numbers_of(const Column& column, double scale) {
  std::vector<std::uint64_t> numbers;
  with_value_type(column.type(), [&]<class V>() {
    if constexpr (std::is_arithmetic_v<V> || std::is_same_v<V, Entity>) {
      numbers.resize(column.size());
      std::ranges::transform(column.as<V>(), numbers.begin(),
                             [scale](const V& value) { return number_of(value, scale); });
    }
  });
  return numbers;
}

}  // namespace

void ReplicaTable::add(const PlayerSchema& schema, const QueryCopy::Table& table, Reach reach) {
  const Rows& rows = table.rows;
  entities = rows.entities;
  cells.reserve(cells.size() + rows.fields.size());
  for (const Type* type : table.components) {
    const int index = schema.index_of(*type);
    // A view may hold a type only for its position, or because it hides the entity.
    if (index < 0 || schema.types[index].reach < reach) continue;
    const auto& fields = schema.types[index].fields;
    const auto place =
        types.insert(std::ranges::upper_bound(types, index), static_cast<std::uint8_t>(index));
    cell_ranges.insert(
        cell_ranges.begin() + (place - types.begin()),
        {static_cast<std::uint32_t>(cells.size()), static_cast<std::uint32_t>(fields.size())});
    // A type's shown fields are its first columns.
    std::size_t column =
        std::ranges::find(rows.fields, type, &FieldRef::type) - rows.fields.begin();
    for (const host::ShownType::Field& field : fields) {
      const Column& values = rows.columns[column];
      const auto shared = table.shared.find(column++);
      const double scale = field.precision == 0 ? 0 : 1 / field.precision;
      cells.push_back({values.type(), scale != 0, values.data(values.type()),
                       shared == table.shared.end() ? nullptr : &shared->second,
                       numbers_of(values, scale)});
      has_only_deltas = has_only_deltas && (scale != 0 || is_integer(values.type()));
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
