// The commands that show and switch systems: schedule, enable and disable.

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

using Systems = google::protobuf::RepeatedPtrField<v1::SystemInfo>;

std::string state_of(const v1::SystemInfo& system) {
  std::string state = system.enabled() ? "on" : "off";
  if (system.every_ticks() > 1) state += fmt::format(", every {}", system.every_ticks());
  if (system.failures() > 0) state += ", " + format_count(system.failures(), "failure", "failures");
  return state;
}

template <class Names>
std::string join_or_dash(const Names& names) {
  return names.empty() ? "-" : absl::StrJoin(names, ",");
}

void print_schedule(const Systems& systems) {
  Table table({"PHASE", "SYSTEM", "STATE", "WRITES", "READS", "AFTER"});
  for (const v1::SystemInfo& system : systems) {
    table.add({system.phase(), system.name(), state_of(system), join_or_dash(system.writes()),
               join_or_dash(system.reads()), join_or_dash(system.after())});
  }
  write_output(table.take_text());
  for (const v1::SystemInfo& system : systems) {
    if (system.failures() == 0) continue;
    print_line(fmt::format("{} last failed with: {}", system.name(), system.last_failure()));
  }
}

/// Escapes a label, because Graphviz interprets backslashes and HTML entities even inside quotes.
std::string dot_label(const std::string& text) {
  return in_quotes(absl::StrReplaceAll(printable(text), {{"&", "&amp;"}}));
}

std::string attributes_of(const v1::SystemInfo& system) {
  const std::string access = fmt::format("writes {}; reads {}", join_or_dash(system.writes()),
                                         join_or_dash(system.reads()));
  return fmt::format("label={}, tooltip={}{}{}", dot_label(system.name()), dot_label(access),
                     system.enabled() ? "" : R"(, style="rounded,dashed")",
                     system.failures() == 0 ? "" : ", color=red");
}

/// Nodes are numbered, so that names appear only as labels. An invisible node stands between each
/// two phases, and invisible edges through those nodes lay the phases out from left to right.
std::string graph_of(const Systems& systems) {
  std::string nodes;
  std::string edges;
  int phase = 0;
  for (int i = 0; i < systems.size(); ++i) {
    const v1::SystemInfo& system = systems[i];
    if (i == 0 || systems[i - 1].phase() != system.phase()) {
      nodes += fmt::format("  subgraph cluster_{} {{\n    label={};\n", ++phase,
                           dot_label(system.phase()));
    }
    nodes += fmt::format("    s{} [{}];\n", i, attributes_of(system));
    if (i + 1 == systems.size() || systems[i + 1].phase() != system.phase()) nodes += "  }\n";
    edges += fmt::format("  gate{} -> s{} -> gate{} [style=invis];\n", phase, i, phase + 1);
    for (const std::string& name : system.after()) {
      const auto earlier = std::ranges::find(systems, name, &v1::SystemInfo::name);
      if (earlier == systems.end()) continue;
      edges += fmt::format("  s{} -> s{} [weight=10];\n", earlier - systems.begin(), i);
    }
  }
  return fmt::format(R"(digraph schedule {{
  graph [rankdir=LR, ranksep=0.3, color=gray, fontname=Helvetica];
  node [shape=box, style=rounded, fontname=Helvetica];
{}  node [shape=point, style=invis];
{}}}
)",
                     nodes, edges);
}

ExitCode run_schedule(const Invocation& invocation) {
  invocation.reject_together("--dot", "--json");
  const auto response = invocation.daemon().call(v1::GetScheduleRequest());
  if (invocation.has("--dot")) {
    write_output(graph_of(response.systems()));
  } else if (!invocation.print_if_json(response)) {
    print_schedule(response.systems());
  }
  return ExitCode::ok;
}

template <bool Enabled>
ExitCode run_set_enabled(const Invocation& invocation) {
  v1::SetSystemEnabledRequest request;
  request.set_name(invocation.operands().at(0));
  request.set_enabled(Enabled);
  const auto response = send_write(invocation, request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("{} {} at tick {}", Enabled ? "enabled" : "disabled", request.name(),
                         response.stamp().tick()));
  return ExitCode::ok;
}

}  // namespace

Command schedule_command() {
  return {.name = "schedule",
          .summary = "Show the handlers and systems in order, with their access and state",
          .flags = {{"--dot", "", "Print a Graphviz graph of which system waits for which"}},
          .examples = {"schedule", "schedule --dot | dot -Tsvg > schedule.svg"},
          .run = run_schedule};
}

Command enable_command() {
  return {.name = "enable",
          .summary = "Switch a system or a handler on",
          .operands = {"SYSTEM", "Its name, as `schedule` shows it", 1, 1},
          .flags = with_write_flags({}),
          .examples = {"enable apply_gravity"},
          .run = run_set_enabled<true>};
}

Command disable_command() {
  return {.name = "disable",
          .summary = "Switch a system or a handler off",
          .operands = {"SYSTEM", "Its name, as `schedule` shows it", 1, 1},
          .flags = with_write_flags({}),
          .examples = {"disable apply_gravity", "disable Pay"},
          .run = run_set_enabled<false>};
}

}  // namespace orrery::cli
