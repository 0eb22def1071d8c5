#include "cli/syntax/assignment.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "cli/exit_code.hpp"
#include "cli/syntax/literal.hpp"
#include "cli/syntax/part.hpp"
#include "cli/syntax/path.hpp"

namespace orrery::cli {
namespace {

/// Returns the part that `path` names by itself, or null if the path names a group of fields.
const Part* part_named(const std::vector<Part>& parts, const std::string& path) {
  return is_within(path, parts.front().field->name()) ? &parts.front() : nullptr;
}

/// Returns whether the parts that are nested under `path` have indices, and not names.
bool is_indexed(const std::vector<Part>& parts, const std::string& path) {
  if (const Part* part = part_named(parts, path)) {
    return without_optional(*part->shape).type() == v1::FIELD_TYPE_ARRAY;
  }
  return !path.empty() && absl::ascii_isdigit(parts.front().path[path.size() + 1]);
}

/// Reads the value of what `path` names. A struct or an array outside any container is taken apart,
/// so that the fields that it leaves out keep their values.
void read_values(LiteralReader& reader, const v1::Schema& type, const std::string& path,
                 PathValues& values) {
  const std::vector<Part> parts = parts_at(type, path);
  const Part* part = part_named(parts, path);
  const std::string name =
      path.empty() ? type.name() : type.name() + '.' + (part != nullptr ? part->shown_path : path);
  if (part != nullptr && !part->is_spelled_out()) {
    values.emplace_back(part->path, reader.read_value(*part->shape, name));
    return;
  }
  std::size_t count = 0;
  const auto read_part = [&](const std::string& step) {
    ++count;
    if (step.empty()) reject("{} has no field \"\"", name);
    read_values(reader, type, with_step(path, step), values);
  };
  if (!is_indexed(parts, path)) return reader.read_object(name, read_part);
  reader.read_list(name, read_part);
  if (part != nullptr) require_length(*part->shape, count, name);
}

/// Adds the parts that values with commas between them are for, in order.
void add_listed_parts(const Part& part, std::vector<Part>& listed) {
  if (!part.is_spelled_out() && without_optional(*part.shape).members().empty()) {
    listed.push_back(part);
    return;
  }
  for (const Part& child : part.children()) add_listed_parts(child, listed);
}

/// Returns whether the term's value is one literal, and not a value for each of the `listed` parts.
bool is_literal(const Term& term, const std::vector<Part>& parts, const std::vector<Part>& listed) {
  const absl::string_view text = absl::StripAsciiWhitespace(term.value);
  const Part* part = part_named(parts, term.path);
  if (part == nullptr) {
    // A string is all that follows the operator, whatever it starts with.
    if (listed.size() == 1 && listed[0].shape->type() == v1::FIELD_TYPE_STRING) return false;
  } else if (text == "null" && (part->may_be_missing || is_compound(*part->shape))) {
    return true;
  } else if (listed.size() == 1 && listed[0].path == part->path) {
    return false;
  }
  const char* brackets = is_indexed(parts, term.path) ? "[]" : "{}";
  return text.size() > 1 && text.front() == brackets[0] && text.back() == brackets[1];
}

[[noreturn]] void reject_count(const Term& term, const std::vector<Part>& listed) {
  constexpr std::size_t most_names = 12;
  std::string names;
  for (std::size_t i = 0; i < std::min(listed.size(), most_names); ++i) {
    names += (i == 0 ? "" : ", ") + listed[i].shown_path;
  }
  reject("\"{}\" needs {} values with commas between them, for {}{}", term.word, listed.size(),
         names, listed.size() > most_names ? " and so on" : "");
}

void assign(const Term& term, const v1::Schema& type, google::protobuf::Struct& value) {
  for (auto& [path, part] : assigned_values(term, type)) {
    (*value.mutable_fields())[path] = std::move(part);
  }
}

}  // namespace

PathValues values_of(const Term& term, const v1::Schema& type) {
  const std::vector<Part> parts = parts_at(type, term.path);
  if (parts.empty()) reject("{} has no fields, so it takes no value", type.name());
  std::vector<Part> listed;
  for (const Part& nested : parts) add_listed_parts(nested, listed);

  PathValues values;
  if (is_literal(term, parts, listed)) {
    LiteralReader reader(term.value);
    read_values(reader, type, term.path, values);
    reader.finish(type.name());
    return values;
  }
  std::vector<std::string> texts{term.value};
  if (listed.size() > 1) texts = absl::StrSplit(term.value, ',');
  if (texts.size() != listed.size()) reject_count(term, listed);
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const std::string name = type.name() + '.' + listed[i].shown_path;
    values.emplace_back(listed[i].path, parse_value(texts[i], *listed[i].shape, name));
  }
  return values;
}

PathValues assigned_values(const Term& term, const v1::Schema& type) {
  if (term.bare()) return {};
  if (term.op != v1::Comparison::OP_EQ) {
    reject("\"{}\" gives no value; write {}.FIELD=VALUE", term.word, type.name());
  }
  return values_of(term, type);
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
