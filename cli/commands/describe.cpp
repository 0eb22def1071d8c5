#include <absl/strings/str_join.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/syntax/value_format.hpp"
#include "cli/terminal/table.hpp"

namespace orrery::cli {
namespace {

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
    const v1::FieldType type = members.begin()->type();
    if (members.size() == 1 ||
        std::ranges::count(members, type, &v1::Field::type) != std::ssize(members)) {
      for (const auto& member : members)
        words.push_back(member.name() + ':' + field_type_name(member.type()));
      continue;
    }
    Words suffixes;
    for (const std::string& path : group.paths)
      suffixes.push_back(path.substr(group.name.size() + 1));
    words.push_back(fmt::format("{}.{{{}}}:{}", group.name, absl::StrJoin(suffixes, ","),
                                field_type_name(type)));
  }
  return absl::StrJoin(words, " ");
}

void print_overview(const v1::DescribeResponse& all) {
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
  write_output(table.take_text());
}

void print_type(const v1::Schema& type) {
  print_line(fmt::format("{}: {}{}, {}", type.name(), kind_name(type.kind()),
                         type.cascade() ? ", cascade" : "",
                         type.plugin().empty() ? "defined at run time" : "from " + type.plugin()));
  Table table;
  if (!type.fields().empty()) table.add({"  FIELD", "TYPE", "DEFAULT"});
  for (const v1::Field& field : type.fields()) {
    table.add({"  " + field.name(), field_type_name(field.type()),
               field.default_omitted() ? "<too large>"
                                       : format_value(field.default_value(), field.type())});
  }
  write_output(table.take_text());
  if (!type.reply_fields().empty())
    print_line("  replies with " + summarize_fields(type.reply_fields()));
}

void print_bundle(const v1::Bundle& bundle, const Catalog& catalog) {
  print_line(bundle.name() + ": bundle");
  Table table;
  for (const std::string& name : components_of(bundle)) {
    table.add({"", name, format_value(bundle.components().at(name), catalog.type(name).fields())});
  }
  write_output(table.take_text());
}

ExitCode run_describe(const Invocation& invocation) {
  const Catalog catalog(invocation.daemon());
  if (invocation.operands().empty()) {
    if (!invocation.print_if_json(catalog.all())) print_overview(catalog.all());
    return ExitCode::ok;
  }
  v1::DescribeResponse named;
  for (const std::string& name : invocation.operands()) {
    if (const v1::Bundle* bundle = catalog.bundle(name)) {
      *named.add_bundles() = *bundle;
    } else {
      *named.add_types() = catalog.type(name);
    }
  }
  if (invocation.print_if_json(named)) return ExitCode::ok;
  for (const v1::Schema& type : named.types()) print_type(type);
  for (const v1::Bundle& bundle : named.bundles()) print_bundle(bundle, catalog);
  return ExitCode::ok;
}

}  // namespace

Command describe_command() {
  return {.name = "describe",
          .summary = "List the types and bundles, or show some in full",
          .operands = {"NAME", "Types and bundles to show with their defaults", 0, Operands::any},
          .examples = {"describe", "describe Health Character"},
          .run = run_describe};
}

}  // namespace orrery::cli
