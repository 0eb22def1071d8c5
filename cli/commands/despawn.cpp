#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"
#include "cli/syntax/selection.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

/// Builds the selector, but rejects the terms that `query` accepts and that would despawn more than
/// they appear to.
v1::Selector despawn_selector(const Invocation& invocation) {
  const Catalog catalog(invocation.daemon());
  for (const std::string& word : invocation.operands()) {
    const Term term = parse_term(word);
    // Looking the term up as a type rejects a bundle, which would also match larger bundles: every
    // Npc has all the components of a Character.
    const v1::Schema& type = catalog.type(term);
    // A shell takes the > of an unquoted Health.current>10 for a redirection, and leaves only the
    // field.
    if (!term.op && !term.path.empty()) {
      reject("\"{}\" would match every {}; put a comparison in quotes, as in '{}>10'", word,
             type.name(), word);
    }
  }
  return selector_of(invocation.operands(), invocation, catalog);
}

ExitCode run_despawn(const Invocation& invocation) {
  v1::DespawnRequest request;
  request.set_ignore_missing(invocation.has("--ignore-missing"));
  bool by_terms = false;
  for (const std::string& word : invocation.operands()) {
    if (const auto entity = parse_entity_id(word)) {
      request.add_entities(*entity);
    } else {
      by_terms = true;
    }
  }
  const bool all = invocation.has("--all");
  const bool by_id = !request.entities().empty();
  // --without alone is rejected, because it may be a script's command whose ids were an empty
  // variable.
  if (int{by_terms} + int{all} + int{by_id} != 1) {
    reject("give either ids, or terms that select entities, or --all for every entity");
  }
  if (by_terms || invocation.has("--without")) {
    if (by_id) reject("--without narrows terms or --all, and not ids");
    *request.mutable_selector() = despawn_selector(invocation);
  } else {
    request.set_all(all);
  }
  const auto response = send_write(invocation, request);
  if (!invocation.print_if_json(response)) {
    print_line("despawned " + format_count(response.despawned(), "entity", "entities"));
  }
  return ExitCode::ok;
}

}  // namespace

Command despawn_command() {
  return {.name = "despawn",
          .summary = "Despawn entities, by id or by selection",
          .operands = {"WORD", "Ids, or else terms; try the terms with `query` first", 0,
                       Operands::any},
          .flags = with_write_flags({without_flag,
                                     {"--all", "", "Despawn every entity"},
                                     {"--ignore-missing", "", "Skip ids that are not alive"}}),
          .details = selection_help,
          .examples = {"despawn 4294967296 4294967297", "despawn 'Health.current<=0' --without AI",
                       "despawn MemberOf:4294967296", "despawn Sprite --without ChildOf",
                       "despawn --all"},
          .run = run_despawn};
}

}  // namespace orrery::cli
