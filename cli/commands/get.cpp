#include <set>

#include "cli/commands/commands.hpp"
#include "cli/syntax/assignment.hpp"
#include "cli/syntax/value_format.hpp"
#include "cli/terminal/table.hpp"

namespace orrery::cli {
namespace {

void add_values(const Assignments::Values& values, const Catalog& catalog, Table& table) {
  std::set<std::string> names;
  for (const auto& [name, value] : values) names.insert(name);
  for (const std::string& name : names) {
    table.add({"  " + name, format_value(values.at(name), catalog.type(name).fields())});
  }
}

void print_values(const v1::GetResponse& response, const Catalog& catalog) {
  Table table;
  for (const v1::Entity& entity : response.entities()) {
    add_values(entity.components(), catalog, table);
    for (const v1::Relation& relation : entity.relations()) {
      table.add({fmt::format("  {}:{}", relation.type(), relation.target()),
                 format_value(relation.value(), catalog.type(relation.type()).fields())});
    }
    write_output(fmt::format("entity {}\n{}", entity.id(), table.take_text()));
  }
  add_values(response.resources(), catalog, table);
  if (table.pending_rows() > 0) write_output("resources\n" + table.take_text());
}

ExitCode run_get(const Invocation& invocation) {
  const Catalog catalog(invocation.daemon());
  v1::GetRequest request;
  for (const std::string& word : invocation.operands()) {
    if (const auto entity = parse_entity_id(word)) {
      request.add_entities(*entity);
    } else if (catalog.type(word.substr(0, word.find('.'))).kind() == v1::KIND_RESOURCE) {
      request.add_resources(word);
    } else {
      reject("get takes ids and resources, and {} is neither; `query` finds entities", word);
    }
  }
  if (invocation.operands().empty()) {
    for (const v1::Schema& type : catalog.all().types()) {
      if (type.kind() == v1::KIND_RESOURCE) request.add_resources(type.name());
    }
    if (request.resources().empty()) print_note("the world has no resources");
  }
  const auto response = invocation.daemon().call(request);
  if (!invocation.print_if_json(response)) print_values(response, catalog);
  return ExitCode::ok;
}

}  // namespace

Command get_command() {
  return {.name = "get",
          .summary = "Show whole entities and resources",
          .operands = {"WORD", "Ids, resources and their fields; every resource by default", 0,
                       Operands::any},
          .examples = {"get 4294967296", "get Totals",
                       "get 4294967296 --json | jq '.entities[0].components.Health'"},
          .run = run_get};
}

}  // namespace orrery::cli
