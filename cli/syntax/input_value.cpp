#include "cli/syntax/input_value.hpp"

#include <absl/strings/numbers.h>

#include <span>

#include "cli/exit_code.hpp"
#include "cli/syntax/part.hpp"
#include "cli/syntax/path.hpp"

namespace orrery::cli {
namespace {

google::protobuf::Value default_of(const v1::Field& shape) {
  if (shape.has_default_value()) return shape.default_value();
  google::protobuf::Value value;
  if (shape.type() == v1::FIELD_TYPE_OPTIONAL) {
    value.set_null_value(google::protobuf::NULL_VALUE);
  } else if (shape.type() == v1::FIELD_TYPE_MAP || shape.type() == v1::FIELD_TYPE_STRUCT) {
    auto& members = *value.mutable_struct_value()->mutable_fields();
    for (const v1::Field& member : shape.members()) {
      if (!member.default_omitted()) members[member.name()] = default_of(member);
    }
  } else if (is_compound(shape)) {
    auto& elements = *value.mutable_list_value()->mutable_values();
    for (std::uint32_t i = 0; i < shape.length(); ++i) elements.Add(default_of(shape.element()));
  } else if (shape.type() == v1::FIELD_TYPE_BOOL) {
    value.set_bool_value(false);
  } else if (shape.type() < v1::FIELD_TYPE_ENTITY) {
    value.set_number_value(0);
  } else {
    value.set_string_value(shape.type() == v1::FIELD_TYPE_ENTITY ? "0" : "");
  }
  return value;
}

/// Makes a value that is missing, or an empty optional, ready to take parts.
void make_present(google::protobuf::Value& value, const v1::Field& shape) {
  if (!value.has_list_value() && !value.has_struct_value()) {
    value = default_of(without_optional(shape));
  }
}

/// Writes `given` over `value`. The members that it leaves out stay, or get their defaults.
void overlay(google::protobuf::Value& value, const v1::Field& shape,
             const google::protobuf::Value& given) {
  if (!given.has_list_value() && !given.has_struct_value()) {
    value = given;
    return;
  }
  const v1::Field& held = without_optional(shape);
  make_present(value, shape);
  if (given.has_list_value()) {
    auto& elements = *value.mutable_list_value()->mutable_values();
    if (held.type() == v1::FIELD_TYPE_LIST) elements.Clear();
    for (int i = 0; i < given.list_value().values_size(); ++i) {
      overlay(i < elements.size() ? elements[i] : *elements.Add(), held.element(),
              given.list_value().values(i));
    }
    return;
  }
  if (held.has_key()) value.mutable_struct_value()->clear_fields();
  for (const auto& [key, member] : given.struct_value().fields()) {
    overlay((*value.mutable_struct_value()->mutable_fields())[key],
            held.has_key() ? held.element() : member_named(held, key, held.name()), member);
  }
}

/// Follows the steps from `part`, whose value is `value`, and writes `given` where they lead.
void place(google::protobuf::Value& value, const Part& part, std::span<const std::string> steps,
           const google::protobuf::Value& given) {
  if (steps.empty()) return overlay(value, *part.shape, given);
  if (part.shape->default_omitted() && value.kind_case() == google::protobuf::Value::KIND_NOT_SET) {
    reject("the default of {} is too large to read, so give all of it", part.shown_path);
  }
  make_present(value, *part.shape);
  const v1::Field& held = without_optional(*part.shape);
  const Part child = *part.find_child(steps.front());
  const bool removes =
      steps.size() == 1 && given.has_null_value() && child.shape->type() != v1::FIELD_TYPE_OPTIONAL;
  if (value.has_struct_value()) {
    auto& members = *value.mutable_struct_value()->mutable_fields();
    const std::string& key = steps.front();
    if (!removes || !held.has_key()) return place(members[key], child, steps.subspan(1), given);
    members.erase(key);
    return;
  }
  auto& elements = *value.mutable_list_value()->mutable_values();
  int index = 0;
  if (!absl::SimpleAtoi(steps.front(), &index) || index > elements.size() - (removes ? 1 : 0)) {
    reject("{} has {} elements, so it has no element {}", part.shown_path, elements.size(),
           steps.front());
  }
  if (removes && held.type() == v1::FIELD_TYPE_LIST) return elements.DeleteSubrange(index, 1);
  place(index < elements.size() ? elements[index] : *elements.Add(), child, steps.subspan(1),
        given);
}

}  // namespace

google::protobuf::Struct default_input(const v1::Schema& type) {
  google::protobuf::Struct input;
  for (const v1::Field& field : type.fields()) {
    if (!field.default_omitted()) (*input.mutable_fields())[field.name()] = default_of(field);
  }
  return input;
}

void assign_input(const Term& term, const v1::Schema& type, google::protobuf::Struct& input) {
  for (const auto& [path, given] : assigned_values(term, type)) {
    const v1::Field& field = *find_part(type, path).field;
    place((*input.mutable_fields())[field.name()], Part::of(field), steps_into(field, path), given);
  }
}

}  // namespace orrery::cli
