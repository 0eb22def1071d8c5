#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <set>

#include "cli/commands/commands.hpp"
#include "cli/syntax/numbers.hpp"
#include "cli/syntax/row_format.hpp"
#include "cli/terminal/interrupt_handler.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

using Triggers = std::set<std::string>;

Triggers triggers_of(const Invocation& invocation) {
  if (!invocation.has("--on")) {
    return invocation.operands().empty() ? Triggers{"spawn", "despawn"} : Triggers{"add", "remove"};
  }
  const Triggers known{"add", "remove", "spawn", "despawn"};
  Triggers triggers;
  for (const std::string& word : invocation.split_values("--on")) {
    if (!known.contains(word))
      reject("--on takes add, remove, spawn and despawn, not \"{}\"", word);
    triggers.insert(word);
  }
  return triggers;
}

void add_types(const Words& words, const Triggers& on, const Catalog& catalog,
               v1::ObserveRequest& request) {
  std::set<std::uint64_t> targets;
  for (const std::string& word : words) {
    const Term term = parse_term(word);
    const v1::Kind kind = catalog.type(term).kind();
    if (!term.bare()) reject("observe takes whole types; `watch` follows values like \"{}\"", word);
    if (kind == v1::KIND_RELATION) targets.insert(term.target.value_or(0));
    if (kind == v1::KIND_EVENT || kind == v1::KIND_INPUT) {
      request.add_on_event(term.name);
      continue;
    }
    if (!on.contains("add") && !on.contains("remove")) {
      reject("{} needs add or remove in --on; spawns and despawns are of every entity", word);
    }
    if (on.contains("add")) request.add_on_add(term.name);
    if (on.contains("remove")) request.add_on_remove(term.name);
  }
  if (targets.size() > 1)
    reject("the relations of one stream must all have the same target, or none");
  if (!targets.empty()) request.set_target(*targets.begin());
}

v1::ObserveRequest observe_request(const Invocation& invocation, const Catalog& catalog) {
  invocation.reject_together("--existing", "--after");
  const Triggers on = triggers_of(invocation);
  v1::ObserveRequest request;
  request.set_on_spawned(on.contains("spawn"));
  request.set_on_despawned(on.contains("despawn"));
  if (invocation.operands().empty() && (on.contains("add") || on.contains("remove"))) {
    reject("--on add and --on remove need a component or relation to observe");
  }
  add_types(invocation.operands(), on, catalog, request);
  request.set_include_values(!invocation.has("--no-values"));
  if (invocation.has("--existing")) request.set_include_existing(true);
  if (const auto after = invocation.value("--after")) {
    const Words halves = absl::StrSplit(*after, ':');
    if (halves.size() != 2) reject("--after takes TIMELINE:REVISION, not \"{}\"", *after);
    request.mutable_after()->set_timeline(parse_unsigned("the timeline of --after", halves[0]));
    request.mutable_after()->set_revision(parse_unsigned("the revision of --after", halves[1]));
  }
  return request;
}

const char* cause_text(v1::Notification::Cause cause) {
  if (cause == v1::Notification::CAUSE_DESPAWNED) return " (despawned)";
  return cause == v1::Notification::CAUSE_TARGET_DESPAWNED ? " (target despawned)" : "";
}

void print_notification(const v1::Notification& notification, int rows, Display& display) {
  const std::string kind = absl::AsciiStrToLower(
      absl::StripPrefix(v1::Notification::Kind_Name(notification.kind()), "KIND_"));
  const RowFormatter values(notification.columns(), notification.omitted(), display,
                            notification.type() + '.');
  std::string text;
  for (int row = 0; row < rows; ++row) {
    std::string line = fmt::format("tick {}  {:9}", notification.tick(), kind);
    if (row < notification.entities_size()) line += fmt::format("  {}", notification.entities(row));
    if (!notification.type().empty()) line += "  " + notification.type();
    if (row < notification.targets_size()) line += fmt::format(":{}", notification.targets(row));
    line += values.at(row);
    text += printable(line + cause_text(notification.cause())) + '\n';
  }
  write_output(text);
  display.values().explain_cuts();
}

ExitCode run_observe(const Invocation& invocation) {
  std::uint64_t remaining = invocation.unsigned_value("--count", 1).value_or(UINT64_MAX);
  Display display(invocation, ValueFormatter::Width::line);
  bool announced = false;
  read_until_interrupted(
      *invocation.open_stream(observe_request(invocation, display.catalog())),
      [&](const auto& response) {
        const bool printed = invocation.print_if_json(response);
        if (!printed) display.follow(response.stamp());
        if (!printed && !std::exchange(announced, true)) {
          print_note(fmt::format("observing from tick {}", response.stamp().tick()));
        }
        for (const v1::Notification& notification : response.notifications()) {
          const std::uint64_t rows = std::min<std::uint64_t>(notification.rows(), remaining);
          if (!printed) print_notification(notification, static_cast<int>(rows), display);
          remaining -= rows;
        }
        return remaining > 0;
      });
  return ExitCode::ok;
}

}  // namespace

Command observe_command() {
  return {.name = "observe",
          .summary = "Follow what happens: spawns, despawns, adds, removals and events",
          .operands = {"TYPE", "Components, relations (also as Likes:ID), events and inputs", 0,
                       Operands::any},
          .flags = {{"--on", "WHAT,...", "Which of add, remove, spawn and despawn to show"},
                    {"--existing", "", "First show what exists, as spawned and added"},
                    {"--after", "TIMELINE:REVISION", "Resume after this stamp"},
                    {"--no-values", "", "Leave out the values of components and relations"},
                    full_flag,
                    {"--count", "N", "End after so many notifications"}},
          .details =
              "By default it shows the adds and removals of the types, or with no type, every\n"
              "spawn and despawn. Overwritten values do not show; `watch` follows those.",
          .examples = {"observe", "observe Death --count 10", "observe Stunned --on add",
                       "observe MemberOf:4294967296 --existing"},
          .run = run_observe};
}

}  // namespace orrery::cli
