#include <absl/strings/str_join.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/syntax/declaration.hpp"
#include "cli/syntax/enum_names.hpp"
#include "cli/syntax/field_group.hpp"
#include "cli/terminal/table.hpp"

namespace orrery::cli {
namespace {

/// Adds the words that declare a field, and those for the members of a struct within it.
void add_declaration(const std::string& name, const v1::Field& shape, Words& words) {
  words.push_back(name + ':' + format_shape(shape));
  const v1::Field* holder = struct_within(shape);
  if (holder == nullptr) return;
  for (const v1::Field& member : holder->members()) {
    add_declaration(name + '.' + member.name(), member, words);
  }
}

/// Formats fields as `name:string at.{x,y}:f32`, which `define` accepts once a shell has expanded
/// the braces.
std::string summarize_fields(const Fields& fields) {
  Words paths;
  for (const v1::Field& field : fields) paths.push_back(field.name());
  Words words;
  auto field = fields.begin();
  for (const FieldGroup& group : FieldGrouper(fields).group(paths)) {
    const auto members = std::ranges::subrange(field, field + std::ssize(group.paths));
    field = members.end();
    const std::string type = format_shape(members.front());
    if (members.size() == 1 ||
        std::ranges::count(members, type, format_shape) != std::ssize(members)) {
      for (const v1::Field& member : members) add_declaration(member.name(), member, words);
      continue;
    }
    Words suffixes;
    for (const std::string& path : group.paths)
      suffixes.push_back(path.substr(group.name.size() + 1));
    words.push_back(fmt::format("{}.{{{}}}:{}", group.name, absl::StrJoin(suffixes, ","), type));
  }
  return absl::StrJoin(words, " ");
}

const char* enum_kind_name(const v1::Enumeration& names) {
  if (names.kind() == v1::Enumeration::KIND_FLAGS) return "flags";
  return names.kind() == v1::Enumeration::KIND_OPEN ? "open-enum" : "enum";
}

/// Formats an enum as `enum Item:u8  sword=0 axe=1`.
std::string format_enum(const v1::Field& shape) {
  const v1::Enumeration& names = shape.enumeration();
  std::string text =
      fmt::format("{} {}:{} ", enum_kind_name(names), names.name(), field_type_name(shape.type()));
  for (const v1::Enumeration::Member& member : names.members()) {
    text += fmt::format(" {}={}", member.name(), enum_decimal(member.value(), shape));
  }
  return text;
}

void print_overview(const Catalog& catalog, ValueFormatter& values) {
  const v1::DescribeResponse& all = catalog.all();
  std::vector<v1::Schema> types(all.types().begin(), all.types().end());
  std::ranges::sort(types, {},
                    [](const auto& type) { return std::pair(type.kind(), type.name()); });
  Table table({"NAME", "KIND", "FIELDS"});
  for (const v1::Schema& type : types) {
    std::string summary = summarize_fields(type.fields());
    if (!type.reply_fields().empty()) summary += " -> " + summarize_fields(type.reply_fields());
    table.add({type.name(), kind_name(type.kind()) + (type.cascade() ? ", cascade" : ""), summary});
  }
  for (const v1::Bundle& bundle : all.bundles()) {
    table.add({bundle.name(), "bundle", absl::StrJoin(components_of(bundle), " ")});
  }
  for (const v1::Field& shape : catalog.enums()) {
    const v1::Enumeration& names = shape.enumeration();
    const auto name_at = [&](std::size_t i) { return names.members(static_cast<int>(i)).name(); };
    table.add(
        {names.name(), enum_kind_name(names), values.join(names.members_size(), ' ', name_at)});
  }
  write_output(table.take_text());
}

/// Adds a row for a field, and indented rows for the members of a struct within it.
void add_field_rows(const v1::Field& field, const std::string& indent, ValueFormatter& values,
                    Table& table) {
  table.add(
      {indent + field.name(), format_shape(field),
       field.default_omitted() ? "<too large>" : values.format(field.default_value(), field)});
  const v1::Field* holder = struct_within(field);
  if (holder == nullptr) return;
  for (const v1::Field& member : holder->members()) {
    add_field_rows(member, indent + "  ", values, table);
  }
}

void print_type(const v1::Schema& type, ValueFormatter& values) {
  print_line(fmt::format("{}: {}{}, {}", type.name(), kind_name(type.kind()),
                         type.cascade() ? ", cascade" : "",
                         type.plugin().empty() ? "defined at run time" : "from " + type.plugin()));
  Table table;
  if (!type.fields().empty()) table.add({"  FIELD", "TYPE", "DEFAULT"});
  for (const v1::Field& field : type.fields()) add_field_rows(field, "  ", values, table);
  write_output(table.take_text());
  if (!type.reply_fields().empty())
    print_line("  replies with " + summarize_fields(type.reply_fields()));
  for (const v1::Index& index : type.indexes()) {
    print_line(fmt::format("  {}index on {}", index.unique() ? "unique " : "", index.field()));
  }
  for (const v1::Field& shape : enums_of(type)) print_line("  " + format_enum(shape));
}

void print_bundle(const v1::Bundle& bundle, const Catalog& catalog, ValueFormatter& values) {
  print_line(bundle.name() + ": bundle");
  Table table;
  for (const std::string& name : components_of(bundle)) {
    table.add({"", name,
               format_struct(bundle.components().at(name), catalog.type(name).fields(), values)});
  }
  write_output(table.take_text());
}

/// Returns the types that use an enum of this name.
std::vector<const v1::Schema*> users_of_enum(const std::string& name, const Catalog& catalog) {
  const auto has_name = [&](const v1::Field& shape) { return shape.enumeration().name() == name; };
  std::vector<const v1::Schema*> types;
  for (const v1::Schema& type : catalog.all().types()) {
    if (std::ranges::any_of(enums_of(type), has_name)) types.push_back(&type);
  }
  return types;
}

v1::DescribeResponse describe_named(const Words& names, const Catalog& catalog) {
  v1::DescribeResponse named;
  for (const std::string& name : names) {
    const std::vector<const v1::Schema*> users = users_of_enum(name, catalog);
    if (const v1::Bundle* bundle = catalog.bundle(name)) {
      *named.add_bundles() = *bundle;
    } else if (users.empty() || catalog.find_type(name) != nullptr) {
      *named.add_types() = catalog.type(name);
    } else {
      for (const v1::Schema* type : users) *named.add_types() = *type;
    }
  }
  return named;
}

ExitCode run_describe(const Invocation& invocation) {
  const Catalog catalog(invocation.daemon());
  ValueFormatter values(invocation, ValueFormatter::Width::line);
  if (invocation.operands().empty()) {
    if (!invocation.print_if_json(catalog.all())) print_overview(catalog, values);
    return ExitCode::ok;
  }
  const v1::DescribeResponse named = describe_named(invocation.operands(), catalog);
  if (invocation.print_if_json(named)) return ExitCode::ok;
  ValueFormatter defaults(invocation, ValueFormatter::Width::cell);
  for (const v1::Schema& type : named.types()) print_type(type, defaults);
  for (const v1::Bundle& bundle : named.bundles()) print_bundle(bundle, catalog, values);
  return ExitCode::ok;
}

}  // namespace

Command describe_command() {
  return {.name = "describe",
          .summary = "List the types, bundles and enums, or show some in full",
          .operands = {"NAME", "Types and bundles to show with their defaults", 0, Operands::any},
          .flags = {full_flag},
          .details = "An enum's name stands for the types that use it.",
          .examples = {"describe", "describe Health Character"},
          .run = run_describe};
}

}  // namespace orrery::cli
