#include "cli/inspector/view_copy.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>

#include "client/client.hpp"

namespace orrery::cli::inspector {
namespace {

using google::protobuf::Value;

std::string type_of_column(const std::string& name) { return name.substr(0, name.find('.')); }

void set_float(double number, Value& out) {
  if (std::isfinite(number)) return out.set_number_value(number);
  out.set_string_value(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
}

Value take_cell(v1::Column& column, int row) {
  Value cell;
  if (row < column.floats_size()) set_float(column.floats(row), cell);
  if (row < column.doubles_size()) set_float(column.doubles(row), cell);
  if (row < column.ints_size()) cell.set_string_value(std::to_string(column.ints(row)));
  if (row < column.uints_size()) cell.set_string_value(std::to_string(column.uints(row)));
  if (row < column.bools_size()) cell.set_bool_value(column.bools(row));
  if (row < column.entities_size()) cell.set_string_value(std::to_string(column.entities(row)));
  if (row < column.strings_size()) cell.set_string_value(column.strings(row));
  if (row < column.blobs_size()) cell.set_string_value(absl::Base64Escape(column.blobs(row)));
  if (row < column.values_size()) cell.Swap(column.mutable_values(row));
  return cell;
}

void require_fit(bool fits) {
  if (!fits) throw client::CallError(grpc::INTERNAL, "an edit does not fit the value it changes");
}

Value& part_at(Value& parent, const std::string& step) {
  if (parent.has_struct_value()) return (*parent.mutable_struct_value()->mutable_fields())[step];
  int index = 0;
  require_fit(absl::SimpleAtoi(step, &index) && index >= 0 &&
              index < parent.list_value().values_size());
  return *parent.mutable_list_value()->mutable_values(index);
}

void apply_splice(v1::Edit::Splice& splice, Value& list) {
  auto& values = *list.mutable_list_value()->mutable_values();
  require_fit(std::int64_t{splice.index()} + splice.remove() <= values.size());
  const auto index = static_cast<int>(splice.index());
  values.DeleteSubrange(index, static_cast<int>(splice.remove()));
  const int kept = values.size();
  for (Value& inserted : *splice.mutable_insert()) values.Add(std::move(inserted));
  std::rotate(values.pointer_begin() + index, values.pointer_begin() + kept, values.pointer_end());
}

void apply_edit(v1::Edit& edit, Value& whole) {
  const int depth = edit.path_size() - (edit.has_erase() ? 1 : 0);
  require_fit(depth >= 0);
  Value* part = &whole;
  for (int i = 0; i < depth; ++i) part = &part_at(*part, edit.path(i));
  if (edit.has_set()) part->Swap(edit.mutable_set());
  if (edit.has_erase()) part->mutable_struct_value()->mutable_fields()->erase(edit.path(depth));
  if (edit.has_splice()) apply_splice(*edit.mutable_splice(), *part);
  if (edit.has_append()) *part->mutable_string_value() += edit.append();
}

}  // namespace

void ViewCopy::apply(v1::ViewDelta& delta) {
  if (!delta.error().empty()) throw client::CallError(grpc::INVALID_ARGUMENT, delta.error());
  for (const std::uint64_t entity : delta.left()) forget_components(entity);
  for (v1::Table& table : *delta.mutable_entered()) {
    for (const std::uint64_t entity : table.entities()) {
      forget_components(entity);
      rows_.try_emplace({entity});
    }
    overwrite(table);
  }
  for (v1::Table& table : *delta.mutable_updated()) overwrite(table);
  for (const v1::Table& table : delta.unrelated()) {
    for (int row = 0; row < table.targets_size(); ++row) {
      rows_.erase({table.entities(row), table.targets(row), table.components(0)});
    }
  }
  for (v1::Table& table : *delta.mutable_related()) overwrite(table);
  for (const std::string& type : delta.resources_left()) rows_.erase({.type = type});
  for (v1::Table& table : *delta.mutable_resources()) {
    table.add_entities(0);
    overwrite(table);
  }
  for (v1::FieldEdits& edited : *delta.mutable_edited()) {
    Cells& cells = rows_[{edited.entity(), edited.target(), type_of_column(edited.field())}];
    for (v1::Edit& edit : *edited.mutable_edits()) apply_edit(edit, cells[edited.field()]);
  }
}

std::size_t ViewCopy::count_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [key, cells] : rows_) {
    for (const auto& [name, value] : cells) bytes += value.ByteSizeLong();
  }
  return bytes;
}

void ViewCopy::forget_components(std::uint64_t entity) {
  rows_.erase(rows_.lower_bound({entity, 0}), rows_.lower_bound({entity, 1}));
}

void ViewCopy::overwrite(v1::Table& table) {
  for (int row = 0; row < table.entities_size(); ++row) {
    const auto cells_of = [&](const std::string& type) -> Cells& {
      return rows_[{table.entities(row), table.targets().empty() ? 0 : table.targets(row), type}];
    };
    for (const std::string& type : table.components()) cells_of(type);
    for (v1::Column& column : *table.mutable_columns()) {
      cells_of(type_of_column(column.field()))[column.field()] = take_cell(column, row);
    }
    for (const std::string& name : table.omitted()) cells_of(type_of_column(name)).erase(name);
  }
}

}  // namespace orrery::cli::inspector
