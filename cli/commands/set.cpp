#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"
#include "cli/relation_update.hpp"
#include "cli/syntax/assignment.hpp"
#include "cli/syntax/selection.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

void add_removal(const Term& term, const Catalog& catalog, v1::UpdateRequest& request) {
  if (catalog.type(term).kind() == v1::KIND_RELATION) {
    *request.add_unrelate() = pattern_of(term);
  } else if (term.bare()) {
    request.add_remove(term.name);
  } else {
    reject("--remove takes whole components and relations, not \"{}\"", term.word);
  }
}

v1::UpdateRequest update_of(const Invocation& invocation, const Catalog& catalog) {
  v1::UpdateRequest request;
  Assignments assignments;
  for (const std::string& word : invocation.operands()) {
    if (const auto entity = parse_entity_id(word)) {
      request.add_entities(*entity);
    } else {
      assignments.add(parse_term(word), catalog);
    }
  }
  for (const Term& term : parse_term_lists(invocation.values("--remove"))) {
    add_removal(term, catalog, request);
  }
  for (const std::string& word : invocation.values("--expect")) {
    add_comparisons(parse_term(word), catalog, *request.mutable_expect());
  }
  *request.mutable_set() = std::move(assignments.components);
  *request.mutable_relate() = std::move(assignments.relations);
  *request.mutable_resources() = std::move(assignments.resources);
  return request;
}

ExitCode run_set(const Invocation& invocation) {
  const Catalog catalog(invocation.daemon());
  const v1::UpdateRequest request = update_of(invocation, catalog);
  // The daemon would accept both of these mistakes and change nothing, so they are rejected here.
  const bool changes_entities =
      !request.set().empty() || !request.relate().empty() || invocation.has("--remove");
  if (changes_entities && request.entities().empty()) {
    reject("give the id of each entity to change, as in `set ID Health.current=40`");
  }
  if (!changes_entities && request.resources().empty()) {
    reject("give something to change, as in `set ID Health.current=40`");
  }
  const auto response = send_amending(invocation, catalog, request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  std::string changed =
      changes_entities ? format_count(request.entities_size(), "entity", "entities") : "";
  if (!request.resources().empty()) {
    if (changes_entities) changed += " and ";
    changed += format_count(request.resources().size(), "resource", "resources");
  }
  print_line(fmt::format("updated {} at tick {}", changed, response.stamp().tick()));
  return ExitCode::ok;
}

}  // namespace

Command set_command() {
  return {
      .name = "set",
      .summary = "Change entities and resources, all at once or not at all",
      .operands = {"WORD", "Ids and terms, in any order; a resource needs no id", 1, Operands::any},
      .flags = with_write_flags(
          {{"--remove", "TYPE,...", "Remove components, or relations: Likes or Likes:ID"},
           {"--expect", "COMPARISON", "Refuse unless this holds for each entity; repeatable"}}),
      .details = assignment_help,
      .examples = {"set 4294967296 Health.current=40 Transform.position=0,0,0",
                   "set 4294967296 Health.current=100 --expect 'Health.current>0'",
                   "set 4294967296 Likes:4294967297.amount=3 --remove Frozen", "set Score.red=0",
                   "set 4294967296 Bag.items.0.count=2 Bag.prices.sword=null",
                   "query 'Health.current<10' --ids | xargs -r orreryctl set Frozen"},
      .run = run_set};
}

}  // namespace orrery::cli
