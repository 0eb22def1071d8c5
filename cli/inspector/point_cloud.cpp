#include "cli/inspector/point_cloud.hpp"

#include <cmath>

namespace orrery::cli::inspector {
namespace {

/// Returns a field's values as doubles, or nothing if the table lacks the field or the field is
/// neither a number nor a bool.
std::vector<double> numbers_of(const v1::Table& table, const std::string& field) {
  const auto column = std::ranges::find(table.columns(), field, &v1::Column::field);
  std::vector<double> numbers;
  if (column == table.columns().end()) return numbers;
  const auto copy_if_filled = [&](const auto& list) {
    if (list.size() == table.entities_size()) numbers.assign(list.begin(), list.end());
  };
  copy_if_filled(column->floats());
  copy_if_filled(column->doubles());
  copy_if_filled(column->ints());
  copy_if_filled(column->uints());
  copy_if_filled(column->bools());
  return numbers;
}

bool has_floats(const v1::Table& table, const std::string& field) {
  return std::ranges::any_of(table.columns(), [&](const v1::Column& column) {
    return column.field() == field && column.floats_size() + column.doubles_size() > 0;
  });
}

std::size_t group_index(std::vector<PointCloud::Group>& groups, const v1::Table& table) {
  std::vector<std::string> components(table.components().begin(), table.components().end());
  std::ranges::sort(components);
  const auto found = std::ranges::find(groups, components, &PointCloud::Group::components);
  const auto index = static_cast<std::size_t>(found - groups.begin());
  if (found == groups.end()) groups.push_back({std::move(components)});
  return index;
}

}  // namespace

void PointCloud::add(const v1::QueryRequest& query, const v1::Table& table) {
  const std::vector<double> xs = numbers_of(table, query.fields(0));
  const std::vector<double> ys = numbers_of(table, query.fields(1));
  if (xs.empty() || ys.empty()) return;
  float_axes = has_floats(table, query.fields(0)) && has_floats(table, query.fields(1));
  const std::size_t group = group_index(totals.groups, table);
  const bool by_field = query.fields_size() == 3 && query.fields(2).find('.') != std::string::npos;
  auto values = by_field ? numbers_of(table, query.fields(2)) : std::vector<double>();
  values.resize(xs.size(), by_field ? std::nan("") : static_cast<double>(group));

  const std::size_t before = points.size();
  for (std::size_t row = 0; row < xs.size(); ++row) {
    if (!std::isfinite(xs[row]) || !std::isfinite(ys[row])) continue;
    points.push_back({table.entities(static_cast<int>(row)), xs[row], ys[row], values[row]});
    totals.x.include(xs[row]);
    totals.y.include(ys[row]);
    if (std::isfinite(values[row])) totals.value.include(values[row]);
  }
  totals.placed += points.size() - before;
  totals.groups[group].entities += points.size() - before;
}

}  // namespace orrery::cli::inspector
