#include "cli/syntax/value_format.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

/// Returns whether a nested field's name ends in a letter or an index, such as x or 0, which can be
/// left out when the values are listed in order.
bool is_coordinate(const v1::Field& field) {
  const std::string segment = field.name().substr(field.name().rfind('.') + 1);
  return field.type() != v1::FIELD_TYPE_STRING &&
         (segment.size() == 1 || std::ranges::all_of(segment, absl::ascii_isdigit));
}

std::string format_cell(const v1::Column& column, int row) {
  if (row < column.floats_size()) return fmt::to_string(column.floats(row));
  if (row < column.doubles_size()) return fmt::to_string(column.doubles(row));
  if (row < column.ints_size()) return fmt::to_string(column.ints(row));
  if (row < column.uints_size()) return fmt::to_string(column.uints(row));
  if (row < column.bools_size()) return fmt::to_string(column.bools(row));
  if (row < column.entities_size()) return fmt::to_string(column.entities(row));
  if (row < column.strings_size()) return in_quotes(column.strings(row));
  if (row < column.blobs_size()) return absl::Base64Escape(column.blobs(row));
  return "?";
}

/// Returns null if the type has changed since its schema was read.
const google::protobuf::Value* member_at(const google::protobuf::Struct& root,
                                         const std::string& path) {
  const google::protobuf::Value* value = nullptr;
  for (const absl::string_view segment : absl::StrSplit(path, '.')) {
    if (int index = 0; value != nullptr && absl::SimpleAtoi(segment, &index)) {
      if (index < 0 || index >= value->list_value().values_size()) return nullptr;
      value = &value->list_value().values(index);
      continue;
    }
    const auto& members = (value == nullptr ? root : value->struct_value()).fields();
    const auto found = members.find(std::string(segment));
    if (found == members.end()) return nullptr;
    value = &found->second;
  }
  return value;
}

}  // namespace

FieldGrouper::FieldGrouper(const Catalog& catalog) {
  for (const v1::Schema& type : catalog.all().types())
    find_vectors(type.name() + '.', type.fields());
}

void FieldGrouper::find_vectors(const std::string& prefix, const Fields& fields) {
  std::map<std::string, std::vector<std::string>> vectors;
  for (const v1::Field& field : fields) {
    const std::size_t dot = field.name().rfind('.');
    if (dot == std::string::npos || !is_coordinate(field)) continue;
    vectors[field.name().substr(0, dot)].push_back(prefix + field.name());
  }
  for (const auto& [parent, paths] : vectors) {
    const auto inside = [start = parent + '.'](const auto& field) {
      return field.name().starts_with(start);
    };
    if (std::ranges::count_if(fields, inside) != std::ssize(paths)) continue;
    by_first_path_[paths.front()] = {prefix + parent, paths};
  }
}

std::vector<FieldGroup> FieldGrouper::group(const std::vector<std::string>& paths) const {
  std::vector<FieldGroup> groups;
  for (std::span rest(paths); !rest.empty(); rest = rest.subspan(groups.back().paths.size())) {
    const auto found = by_first_path_.find(rest.front());
    const bool complete =
        found != by_first_path_.end() &&
        std::ranges::mismatch(found->second.paths, rest).in1 == found->second.paths.end();
    groups.push_back(complete ? found->second : FieldGroup{rest.front(), {rest.front()}});
  }
  return groups;
}

GroupColumns::GroupColumns(const FieldGroup& group, const Columns& columns) {
  for (const std::string& path : group.paths) {
    const auto found = std::ranges::find(columns, path, &v1::Column::field);
    if (found != columns.end()) columns_.push_back(&*found);
  }
}

std::string GroupColumns::at(int row) const {
  return absl::StrJoin(columns_, ",", [row](std::string* out, const v1::Column* column) {
    *out += format_cell(*column, row);
  });
}

RowFormatter::RowFormatter(const Columns& columns, const FieldGrouper& grouper,
                           const std::string& prefix) {
  std::vector<std::string> paths;
  for (const v1::Column& column : columns) paths.push_back(column.field());
  for (const FieldGroup& group : grouper.group(paths)) {
    groups_.emplace_back(absl::StrCat(" ", absl::StripPrefix(group.name, prefix), "="),
                         GroupColumns(group, columns));
  }
}

std::string RowFormatter::at(int row) const {
  std::string text;
  for (const auto& [label, cells] : groups_) text.append(label).append(cells.at(row));
  return text;
}

std::string format_value(const google::protobuf::Value& value, v1::FieldType type) {
  if (value.has_bool_value()) return fmt::to_string(value.bool_value());
  if (type == v1::FIELD_TYPE_STRING) return in_quotes(value.string_value());
  if (!value.has_number_value()) return value.string_value();
  // As a double, the float 0.1 would read 0.10000000149011612.
  if (type == v1::FIELD_TYPE_F32) return fmt::to_string(static_cast<float>(value.number_value()));
  return fmt::to_string(value.number_value());
}

std::string format_value(const google::protobuf::Struct& value, const Fields& fields) {
  std::vector<std::string> paths;
  for (const v1::Field& field : fields) paths.push_back(field.name());
  std::string text;
  auto field = fields.begin();
  for (const FieldGroup& group : FieldGrouper(fields).group(paths)) {
    text.append(text.empty() ? "" : " ").append(group.name);
    for (const std::string& path : group.paths) {
      const google::protobuf::Value* member = member_at(value, path);
      text += path == group.paths.front() ? '=' : ',';
      text += member == nullptr ? "?" : format_value(*member, field->type());
      ++field;
    }
  }
  return text;
}

std::string format_omitted(const google::protobuf::RepeatedPtrField<std::string>& fields,
                           const std::string& prefix) {
  std::string text;
  for (const std::string& field : fields) {
    absl::StrAppend(&text, " ", absl::StripPrefix(field, prefix), "=<too large>");
  }
  return text;
}

}  // namespace orrery::cli
