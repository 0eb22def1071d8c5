#include "cli/syntax/assignment.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cmath>

#include "cli/exit_code.hpp"

namespace orrery::cli {

google::protobuf::Value parse_value(const std::string& text, v1::FieldType type) {
  google::protobuf::Value value;
  if (type == v1::FIELD_TYPE_STRING) {
    // Quotes must never become part of the string: `despawn 'Name.text!="Ada"'` would then also
    // match Ada.
    if (!text.starts_with('"') && !text.starts_with('\'')) {
      value.set_string_value(text);
    } else if (text.starts_with('\'') ||
               !google::protobuf::util::JsonStringToMessage(text, &value).ok()) {
      reject(R"(cannot read the string {}; write it bare, or in double quotes as JSON does)", text);
    }
    return value;
  }
  const std::string word(absl::StripAsciiWhitespace(text));
  const bool is_float = type == v1::FIELD_TYPE_F32 || type == v1::FIELD_TYPE_F64;
  if (double number = 0; is_float && absl::SimpleAtod(word, &number) && std::isfinite(number)) {
    value.set_number_value(number);
  } else if (type == v1::FIELD_TYPE_BOOL && (word == "true" || word == "false")) {
    value.set_bool_value(word == "true");
  } else {
    // Integers and ids are sent as strings, because a double cannot hold 64 bits.
    value.set_string_value(word);
  }
  return value;
}

std::vector<std::pair<std::string, google::protobuf::Value>> values_of(const Term& term,
                                                                       const v1::Schema& type) {
  const std::vector<const v1::Field*> fields = fields_at(type, term.path);
  if (fields.empty()) reject("{} has no fields, so it takes no value", type.name());
  std::vector<std::string> parts{term.value};
  if (fields.size() > 1) parts = absl::StrSplit(term.value, ',');
  if (parts.size() != fields.size()) {
    const auto name = [](std::string* out, const v1::Field* field) { *out += field->name(); };
    reject("\"{}\" needs {} values with commas between them, for {}", term.word, fields.size(),
           absl::StrJoin(fields, ", ", name));
  }
  std::vector<std::pair<std::string, google::protobuf::Value>> values;
  values.reserve(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    values.emplace_back(fields[i]->name(), parse_value(parts[i], fields[i]->type()));
  }
  return values;
}

void assign(const Term& term, const v1::Schema& type, google::protobuf::Struct& value) {
  if (term.bare()) return;
  if (term.op != v1::Comparison::OP_EQ) {
    reject("\"{}\" gives no value; write {}.FIELD=VALUE", term.word, type.name());
  }
  for (auto& [field, part] : values_of(term, type)) {
    (*value.mutable_fields())[field] = std::move(part);
  }
}

void Assignments::add(const Term& term, const Catalog& catalog) {
  const v1::Schema& type = catalog.type(term);
  if (type.kind() != v1::KIND_RELATION) {
    Values& values = type.kind() == v1::KIND_RESOURCE ? resources : components;
    return assign(term, type, values[type.name()]);
  }
  if (!term.target) reject("{0} is a relation; give its target, as in {0}:ID", type.name());
  const auto existing = std::find_if(relations.begin(), relations.end(), [&](const auto& relation) {
    return relation.type() == type.name() && relation.target() == term.target;
  });
  v1::Relation& relation = existing == relations.end() ? *relations.Add() : *existing;
  relation.set_type(type.name());
  relation.set_target(*term.target);
  assign(term, type, *relation.mutable_value());
}

}  // namespace orrery::cli
