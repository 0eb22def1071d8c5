#include "cli/syntax/part.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <orrery/host/suggestion.hpp>

#include "cli/exit_code.hpp"
#include "cli/syntax/enum_names.hpp"
#include "cli/syntax/path.hpp"

namespace orrery::cli {
namespace {

/// The daemon gives no type more columns than this by spelling out its arrays.
constexpr std::size_t max_spelled_out_columns = 1024;

std::size_t leaf_count(const v1::Field& shape) {
  if (shape.type() == v1::FIELD_TYPE_ARRAY) return shape.length() * leaf_count(shape.element());
  if (shape.type() != v1::FIELD_TYPE_STRUCT) return 1;
  std::size_t count = 0;
  for (const v1::Field& member : shape.members()) count += leaf_count(member);
  return count;
}

/// Rejects a step that has an index in brackets, as C++ would write it.
void reject_subscript(const std::string& owner, const std::string& step) {
  if (step.find('[') == std::string::npos) return;
  reject("{} has no part \"{}\"; an index or a key follows a dot, as in \"{}\"", owner, step,
         absl::StrReplaceAll(step, {{"[", "."}, {"]", ""}}));
}

[[noreturn]] void reject_field_name(const std::string& owner, const std::string& name,
                                    const Fields& fields) {
  if (fields.empty()) reject("{} has no fields", owner);
  reject_subscript(owner, name);
  std::vector<std::string> known;
  for (const v1::Field& field : fields) known.push_back(field.name());
  std::vector<std::string> candidates = known;
  // The steps into a misspelt container must not count against its name.
  for (const v1::Field& field : fields) {
    const auto dots = std::ranges::count(field.name(), '.');
    std::size_t end = name.find('.');
    for (int i = 0; i < dots && end != std::string::npos; ++i) end = name.find('.', end + 1);
    if (is_compound(field) && end != std::string::npos) {
      candidates.push_back(field.name() + name.substr(end));
    }
  }
  reject("{} has no field \"{}\"{}", owner, name,
         host::suggestion(name, candidates, "it has " + absl::StrJoin(known, ", ")));
}

[[noreturn]] void reject_step(const std::string& owner, const v1::Field& shape,
                              const std::string& step) {
  if (shape.type() == v1::FIELD_TYPE_STRUCT) reject_field_name(owner, step, shape.members());
  if (!is_compound(shape)) reject("{} is one value, and has no part \"{}\"", owner, step);
  reject_subscript(owner, step);
  if (shape.type() == v1::FIELD_TYPE_LIST) reject("{} takes an index, not \"{}\"", owner, step);
  reject("{} takes an index from 0 to {}, not \"{}\"", owner, shape.length() - 1, step);
}

/// Returns the field that `path` names or leads into, or null.
const v1::Field* field_holding(const v1::Schema& type, const std::string& path) {
  const auto found = std::ranges::find_if(
      type.fields(), [&](const v1::Field& field) { return is_within(path, field.name()); });
  return found == type.fields().end() ? nullptr : &*found;
}

}  // namespace

Part Part::of(const v1::Field& field) { return {field.name(), field.name(), &field, &field}; }

bool Part::is_spelled_out() const {
  if (may_be_missing) return false;
  if (shape->type() == v1::FIELD_TYPE_STRUCT) return true;
  return shape->type() == v1::FIELD_TYPE_ARRAY && leaf_count(*field) <= max_spelled_out_columns;
}

std::optional<Part> Part::find_child(const std::string& step) const {
  const v1::Field& parent = without_optional(*shape);
  const bool is_fixed =
      shape->type() == v1::FIELD_TYPE_STRUCT || shape->type() == v1::FIELD_TYPE_ARRAY;
  Part child{with_step(path, step), shown_path + '.' + shown_step(step), &parent.element(), field,
             may_be_missing || !is_fixed};
  if (parent.type() == v1::FIELD_TYPE_STRUCT) {
    const auto found = std::ranges::find(parent.members(), step, &v1::Field::name);
    if (found == parent.members().end()) return std::nullopt;
    child.shape = &*found;
  } else if (parent.key().has_enumeration()) {
    const std::string number = enum_number(step, parent.key());
    // Responses spell a key as its number, and a path has no other way to spell a union of flags.
    child.path = with_step(path, number);
    child.shown_path = shown_path + '.' + enum_name(number, parent.key());
  } else if (parent.type() != v1::FIELD_TYPE_MAP) {
    std::uint32_t index = 0;
    if (!is_compound(parent) || !absl::SimpleAtoi(step, &index)) return std::nullopt;
    if (parent.type() == v1::FIELD_TYPE_ARRAY && index >= parent.length()) return std::nullopt;
  }
  return child;
}

std::vector<Part> Part::children() const {
  const v1::Field& parent = without_optional(*shape);
  std::vector<Part> parts;
  for (const v1::Field& member : parent.members()) parts.push_back(*find_child(member.name()));
  for (std::uint32_t i = 0; i < parent.length(); ++i) {
    parts.push_back(*find_child(std::to_string(i)));
  }
  return parts;
}

std::vector<Part> Part::leaves() const {
  if (!is_spelled_out()) return {*this};
  std::vector<Part> parts;
  for (const Part& child : children()) std::ranges::move(child.leaves(), std::back_inserter(parts));
  return parts;
}

std::vector<Part> parts_at(const v1::Schema& type, const std::string& path) {
  if (const v1::Field* field = field_holding(type, path)) {
    Part part = Part::of(*field);
    for (const std::string& step : steps_into(*field, path)) {
      const v1::Field& parent = without_optional(*part.shape);
      const std::string owner = type.name() + '.' + part.shown_path;
      reject_misspelt_enum(step, parent.key(), "a key of " + owner);
      std::optional<Part> child = part.find_child(step);
      if (!child) reject_step(owner, parent, step);
      part = *std::move(child);
    }
    return {part};
  }
  std::vector<Part> parts;
  for (const v1::Field& field : type.fields()) {
    if (path.empty() || is_within(field.name(), path)) parts.push_back(Part::of(field));
  }
  if (parts.empty() && !path.empty()) reject_field_name(type.name(), path, type.fields());
  return parts;
}

Part find_part(const v1::Schema& type, const std::string& path) {
  const v1::Field* field = field_holding(type, path);
  if (field == nullptr) return {path, path};
  std::optional<Part> part = Part::of(*field);
  for (const std::string& step : steps_into(*field, path)) {
    part = part->find_child(step);
    if (!part) return {path, path};
  }
  return *part;
}

std::vector<std::string> steps_into(const v1::Field& field, std::string_view path) {
  if (path.size() == field.name().size()) return {};
  return steps_of(path.substr(field.name().size() + 1));
}

const v1::Field& member_named(const v1::Field& shape, const std::string& name,
                              const std::string& owner) {
  const auto found = std::ranges::find(shape.members(), name, &v1::Field::name);
  if (found == shape.members().end()) reject_field_name(owner, name, shape.members());
  return *found;
}

bool is_compound(const v1::Field& shape) { return shape.type() >= v1::FIELD_TYPE_ARRAY; }

const v1::Field& without_optional(const v1::Field& shape) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): No shape is a temporary.
  return shape.type() == v1::FIELD_TYPE_OPTIONAL ? shape.element() : shape;
}

}  // namespace orrery::cli
