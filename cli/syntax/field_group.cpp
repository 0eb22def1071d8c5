#include "cli/syntax/field_group.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <span>

#include "cli/syntax/path.hpp"

namespace orrery::cli {
namespace {

/// Returns whether a nested field's name ends in a letter or an index, such as x or 0, which can be
/// left out when the values are listed in order.
bool is_coordinate(const v1::Field& field) {
  const std::string segment = field.name().substr(field.name().rfind('.') + 1);
  return field.type() != v1::FIELD_TYPE_STRING && !is_compound(field) &&
         (segment.size() == 1 || std::ranges::all_of(segment, absl::ascii_isdigit));
}

/// Returns null if the value lacks the part, or the type has changed since its schema was read.
const google::protobuf::Value* member_at(const google::protobuf::Struct& root,
                                         const std::string& path) {
  const google::protobuf::Value* value = nullptr;
  for (const std::string& step : steps_of(path)) {
    if (int index = 0; value != nullptr && value->has_list_value()) {
      const auto& elements = value->list_value().values();
      if (!absl::SimpleAtoi(step, &index) || index < 0 || index >= elements.size()) return nullptr;
      value = &elements[index];
      continue;
    }
    const auto& members = (value == nullptr ? root : value->struct_value()).fields();
    const auto found = members.find(step);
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

std::string join_group(std::size_t count, ValueFormatter& values,
                       const std::function<std::string(std::size_t)>& text_of) {
  constexpr std::size_t longest_vector = 4;
  if (count > longest_vector) return values.join(count, ',', text_of);
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += (i == 0 ? "" : ",") + text_of(i);
  return text;
}

std::string format_struct(const google::protobuf::Struct& value, const Fields& fields,
                          const std::vector<Part>& parts, ValueFormatter& values) {
  std::vector<std::string> paths;
  paths.reserve(parts.size());
  for (const Part& part : parts) paths.push_back(part.path);
  std::string text;
  std::span rest(parts);
  for (const FieldGroup& group : FieldGrouper(fields).group(paths)) {
    text += text.empty() ? "" : " ";
    text += (group.name == rest.front().path ? rest.front().shown_path : group.name) + '=';
    text += join_group(group.paths.size(), values, [&](std::size_t i) {
      const google::protobuf::Value* member = member_at(value, rest[i].path);
      if (member != nullptr) return values.format(*member, *rest[i].shape);
      return std::string(rest[i].may_be_missing ? "null" : "?");
    });
    rest = rest.subspan(group.paths.size());
  }
  return text;
}

std::string format_struct(const google::protobuf::Struct& value, const Fields& fields,
                          ValueFormatter& values) {
  std::vector<Part> parts;
  for (const v1::Field& field : fields) parts.push_back(Part::of(field));
  return format_struct(value, fields, parts, values);
}

}  // namespace orrery::cli
