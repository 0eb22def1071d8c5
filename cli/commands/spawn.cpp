#include <absl/strings/str_join.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"
#include "cli/syntax/assignment.hpp"

namespace orrery::cli {
namespace {

ExitCode run_spawn(const Invocation& invocation) {
  v1::SpawnRequest request;
  request.set_count(invocation.unsigned_value("--count", 1).value_or(1));
  const Catalog catalog(invocation.daemon());
  Assignments assignments;
  for (const std::string& word : invocation.operands()) {
    if (catalog.bundle(word) == nullptr) {
      assignments.add(parse_term(word), catalog);
    } else if (request.bundle().empty()) {
      request.set_bundle(word);
    } else {
      reject("{} and {} are both bundles, and spawn takes one", request.bundle(), word);
    }
  }
  if (!assignments.resources.empty()) {
    reject("{} is a resource; change it with `set`", assignments.resources.begin()->first);
  }
  *request.mutable_components() = std::move(assignments.components);
  *request.mutable_relations() = std::move(assignments.relations);
  const auto response = send_write(invocation, request);
  if (!invocation.print_if_json(response)) {
    write_output(absl::StrJoin(response.entities(), "\n") + '\n');
  }
  return ExitCode::ok;
}

}  // namespace

Command spawn_command() {
  return {.name = "spawn",
          .summary = "Spawn entities, and print their ids",
          .operands = {"TERM", "A bundle, components, values and relations", 0, Operands::any},
          .flags = with_write_flags({{"--count", "N", "How many; 1 by default"}}),
          .details = assignment_help,
          .examples = {"spawn Character Health.current=40",
                       "spawn Body Transform.position=10,0,-4 --count 100",
                       "spawn Prop ChildOf:4294967296 --request-id crate-17"},
          .run = run_spawn};
}

}  // namespace orrery::cli
