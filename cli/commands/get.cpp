#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "cli/commands/commands.hpp"
#include "cli/syntax/assignment.hpp"
#include "cli/syntax/field_group.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/table.hpp"

namespace orrery::cli {
namespace {

/// The parts that were asked for, by the name of their type. A type that is not here is whole.
using AskedParts = std::map<std::string, std::vector<Part>>;

/// The components and relations that were asked for, each with its target if it was given one.
using AskedTypes = std::set<std::pair<std::string, std::optional<std::uint64_t>>>;

/// Drops the relations to targets that were not asked for, and notes what each entity lacks.
void keep_asked(const AskedTypes& asked, v1::GetResponse& response) {
  if (asked.empty()) return;
  for (v1::Entity& entity : *response.mutable_entities()) {
    AskedTypes held;
    for (const auto& [name, value] : entity.components()) held.emplace(name, std::nullopt);
    google::protobuf::RepeatedPtrField<v1::Relation> relations;
    relations.Swap(entity.mutable_relations());
    for (v1::Relation& relation : relations) {
      const auto any = held.emplace(relation.type(), std::nullopt).first;
      const auto exact = held.emplace(relation.type(), relation.target()).first;
      if (asked.contains(*any) || asked.contains(*exact)) {
        *entity.add_relations() = std::move(relation);
      }
    }
    for (const auto& [name, target] : asked) {
      if (held.contains({name, target})) continue;
      print_note(fmt::format("entity {} has no {}{}", entity.id(), name,
                             target ? fmt::format(":{}", *target) : ""));
    }
  }
}

class ValuePrinter {
 public:
  ValuePrinter(const Invocation& invocation, const Catalog& catalog, const AskedParts& asked)
      : catalog_(catalog), asked_(asked), values_(invocation, ValueFormatter::Width::line) {}

  void print(const v1::GetResponse& response) {
    for (const v1::Entity& entity : response.entities()) {
      add_values(entity.components());
      for (const v1::Relation& relation : entity.relations()) {
        add_row(fmt::format("{}:{}", relation.type(), relation.target()), relation.type(),
                relation.value());
      }
      write_output(fmt::format("entity {}\n{}", entity.id(), table_.take_text()));
    }
    add_values(response.resources());
    if (table_.pending_rows() > 0) write_output("resources\n" + table_.take_text());
    values_.explain_cuts();
  }

 private:
  void add_values(const Assignments::Values& values) {
    std::set<std::string> names;
    for (const auto& [name, value] : values) names.insert(name);
    for (const std::string& name : names) add_row(name, name, values.at(name));
  }

  void add_row(const std::string& label, const std::string& type,
               const google::protobuf::Struct& value) {
    const Fields& fields = catalog_.type(type).fields();
    const auto parts = asked_.find(type);
    table_.add({"  " + label, parts == asked_.end()
                                  ? format_struct(value, fields, values_)
                                  : format_struct(value, fields, parts->second, values_)});
  }

  const Catalog& catalog_;
  const AskedParts& asked_;
  ValueFormatter values_;
  Table table_;
};

v1::GetRequest get_request(const Words& words, const Catalog& catalog, AskedParts& asked,
                           AskedTypes& types) {
  v1::GetRequest request;
  for (const std::string& word : words) {
    if (const auto entity = parse_entity_id(word)) request.add_entities(*entity);
  }
  for (const std::string& word : words) {
    if (parse_entity_id(word)) continue;
    const Term term = parse_term(word);
    const v1::Schema& type = catalog.type(term);
    const bool is_resource = type.kind() == v1::KIND_RESOURCE;
    if (term.op) reject("get compares nothing, so it cannot take {}; `query` does", word);
    if (!is_resource && request.entities().empty()) {
      reject("get takes ids and resources, and {} is neither; `query` finds entities", word);
    }
    if (!is_resource) types.emplace(type.name(), term.target);
    auto& paths = is_resource ? *request.mutable_resources() : *request.mutable_fields();
    if (term.path.empty()) paths.Add(std::string(type.name()));
    std::vector<Part>& parts = asked[type.name()];
    for (const Part& part : parts_at(type, term.path)) {
      if (!term.path.empty()) paths.Add(type.name() + '.' + part.path);
      if (std::ranges::count(parts, part.path, &Part::path) == 0) parts.push_back(part);
    }
  }
  return request;
}

ExitCode run_get(const Invocation& invocation) {
  const Catalog catalog(invocation.daemon());
  AskedParts asked;
  AskedTypes types;
  v1::GetRequest request = get_request(invocation.operands(), catalog, asked, types);
  if (invocation.operands().empty()) {
    for (const v1::Schema& type : catalog.all().types()) {
      if (type.kind() == v1::KIND_RESOURCE) request.add_resources(type.name());
    }
    if (request.resources().empty()) print_note("the world has no resources");
  }
  auto response = invocation.daemon().call(request);
  keep_asked(types, response);
  if (!invocation.print_if_json(response)) ValuePrinter(invocation, catalog, asked).print(response);
  return ExitCode::ok;
}

}  // namespace

Command get_command() {
  return {
      .name = "get",
      .summary = "Show entities and resources, whole or in part",
      .operands = {"WORD", "Ids, resources and their parts; every resource by default", 0,
                   Operands::any},
      .flags = {full_flag},
      .details = "With ids, the name of a component, a relation or a part of one shows only that.",
      .examples = {"get 4294967296", "get Totals", "get 4294967296 Bag.items.3",
                   "get 4294967296 Likes:4294967297.amount", "get Terrain.tiles.7 --full",
                   "get 4294967296 --json | jq '.entities[0].components.Health'"},
      .run = run_get};
}

}  // namespace orrery::cli
