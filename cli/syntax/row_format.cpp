#include "cli/syntax/row_format.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <span>

#include "cli/syntax/path.hpp"

namespace orrery::cli {
namespace {

/// Returns a row of a column that has no `values`, as a Struct would have it.
google::protobuf::Value scalar_cell(const v1::Column& column, int row) {
  google::protobuf::Value value;
  if (row < column.floats_size()) value.set_number_value(column.floats(row));
  if (row < column.doubles_size()) value.set_number_value(column.doubles(row));
  if (row < column.ints_size()) value.set_string_value(std::to_string(column.ints(row)));
  if (row < column.uints_size()) value.set_string_value(std::to_string(column.uints(row)));
  if (row < column.bools_size()) value.set_bool_value(column.bools(row));
  if (row < column.entities_size()) value.set_string_value(std::to_string(column.entities(row)));
  if (row < column.strings_size()) value.set_string_value(column.strings(row));
  if (row < column.blobs_size()) value.set_string_value(absl::Base64Escape(column.blobs(row)));
  return value;
}

/// Puts a value together from the columns of its leaves, which it takes off the front of `leaves`.
google::protobuf::Value from_leaves(const v1::Field& shape,
                                    std::span<const v1::Column* const>& leaves, int row) {
  google::protobuf::Value value;
  if (shape.type() == v1::FIELD_TYPE_ARRAY) {
    for (std::uint32_t i = 0; i < shape.length(); ++i) {
      *value.mutable_list_value()->add_values() = from_leaves(shape.element(), leaves, row);
    }
  } else if (shape.type() == v1::FIELD_TYPE_STRUCT) {
    auto& members = *value.mutable_struct_value()->mutable_fields();
    for (const v1::Field& member : shape.members()) {
      members[member.name()] = from_leaves(member, leaves, row);
    }
  } else if (const v1::Column* column = std::exchange(leaves, leaves.subspan(1)).front()) {
    value = row < column->values_size() ? column->values(row) : scalar_cell(*column, row);
  }
  return value;
}

const v1::Column* find_column(const Columns& columns, const std::string& name) {
  const auto found = std::ranges::find(columns, name, &v1::Column::field);
  return found == columns.end() ? nullptr : &*found;
}

/// Returns the columns' names, except that an array's own name stands for all of its columns.
std::vector<std::string> with_whole_arrays(const Columns& columns, const Display& display) {
  std::vector<std::string> paths;
  const v1::Field* previous = nullptr;
  for (auto column = columns.begin(); column != columns.end();) {
    const std::string& name = column->field();
    const v1::Field* field = display.part(name).field;
    std::ptrdiff_t taken = 1;
    paths.push_back(name);
    if (std::exchange(previous, field) != field && field->type() == v1::FIELD_TYPE_ARRAY) {
      const Part array = display.part(name.substr(0, name.find('.') + 1) + field->name());
      const std::vector<Part> leaves = array.leaves();
      const std::ranges::subrange rest(column, columns.end());
      if (std::ranges::mismatch(leaves, rest, {}, &Part::path, &v1::Column::field).in1 ==
          leaves.end()) {
        paths.back() = array.path;
        taken = std::ssize(leaves);
      }
    }
    column += taken;
  }
  return paths;
}

std::string format_edit(const v1::Edit& edit, Part part, ValueFormatter& values) {
  for (const std::string& step : edit.path()) {
    part = part.find_child(step).value_or(Part{"", part.shown_path + '.' + shown_step(step)});
  }
  if (edit.has_set()) return part.shown_path + '=' + values.format(edit.set(), *part.shape);
  if (edit.has_erase()) return part.shown_path + "=<removed>";
  google::protobuf::Value added;
  if (edit.has_append()) {
    added.set_string_value(edit.append());
    return part.shown_path + "+=" + values.format(added, *part.shape);
  }
  const v1::Edit::Splice& splice = edit.splice();
  *added.mutable_list_value()->mutable_values() = splice.insert();
  return absl::StrCat(part.shown_path, "[", splice.index(), ":", splice.index() + splice.remove(),
                      "]=", values.format(added, *part.shape));
}

}  // namespace

Display::Display(const Invocation& invocation, ValueFormatter::Width width)
    : daemon_(invocation.daemon()),
      catalog_(daemon_),
      grouper_(catalog_),
      values_(invocation, width) {}

void Display::follow(const v1::Stamp& stamp) {
  const std::uint64_t version = stamp.schema_version();
  if (std::exchange(schema_version_, version).value_or(version) == version) return;
  catalog_ = Catalog(daemon_);
  grouper_ = FieldGrouper(catalog_);
}

Part Display::part(const std::string& column) const {
  const std::size_t dot = column.find('.');
  const v1::Schema* type = catalog_.find_type(column.substr(0, dot));
  if (type == nullptr || dot == std::string::npos) return {column, column};
  Part found = find_part(*type, column.substr(dot + 1));
  found.path = column;
  found.shown_path = type->name() + '.' + found.shown_path;
  return found;
}

std::string Display::name_of(const FieldGroup& group) const {
  return group.name == group.paths.front() ? part(group.name).shown_path : group.name;
}

GroupColumns::GroupColumns(const FieldGroup& group, const Columns& columns, Display& display)
    : values_(&display.values()) {
  for (const std::string& path : group.paths) {
    const Part part = display.part(path);
    Source source{part.shape, find_column(columns, path), {}};
    if (source.column == nullptr) {
      for (const Part& leaf : part.leaves())
        source.leaves.push_back(find_column(columns, leaf.path));
      if (std::ranges::count(source.leaves, nullptr) == std::ssize(source.leaves)) continue;
    }
    sources_.push_back(std::move(source));
  }
}

std::string GroupColumns::at(int row) const {
  return join_group(sources_.size(), *values_, [&](std::size_t i) {
    const Source& source = sources_[i];
    if (source.column == nullptr) {
      std::span<const v1::Column* const> leaves(source.leaves);
      return values_->format(from_leaves(*source.shape, leaves, row), *source.shape);
    }
    if (row < source.column->values_size()) {
      return values_->format(source.column->values(row), *source.shape);
    }
    return values_->format(scalar_cell(*source.column, row), *source.shape);
  });
}

RowFormatter::RowFormatter(const Columns& columns,
                           const google::protobuf::RepeatedPtrField<std::string>& omitted,
                           Display& display, const std::string& prefix) {
  const auto label = [&](const std::string& name) {
    return absl::StrCat(" ", absl::StripPrefix(name, prefix), "=");
  };
  for (const FieldGroup& group : display.grouper().group(with_whole_arrays(columns, display))) {
    groups_.emplace_back(label(display.name_of(group)), GroupColumns(group, columns, display));
  }
  for (const std::string& field : omitted) {
    omitted_ += label(display.part(field).shown_path) + "<too large>";
  }
}

std::string RowFormatter::at(int row) const {
  std::string text;
  for (const auto& [label, cells] : groups_) text.append(label).append(cells.at(row));
  return text + omitted_;
}

std::string format_edits(const v1::FieldEdits& edits, Display& display, const std::string& prefix) {
  Part part = display.part(edits.field());
  if (part.shown_path.starts_with(prefix)) part.shown_path.erase(0, prefix.size());
  return display.values().join(edits.edits_size(), ' ', [&](std::size_t i) {
    return format_edit(edits.edits(static_cast<int>(i)), part, display.values());
  });
}

}  // namespace orrery::cli
