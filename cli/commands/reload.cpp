#include "cli/commands/commands.hpp"

namespace orrery::cli {
namespace {

ExitCode run_reload(const Invocation& invocation) {
  v1::ReloadPluginRequest request;
  request.set_name(invocation.operands().at(0));
  for (const std::string& name : invocation.split_values("--discard")) request.add_discard(name);
  const auto response = invocation.daemon().call(request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("reloaded {} at tick {}", request.name(), response.stamp().tick()));
  for (const std::string& migration : response.migrations()) print_line("  " + migration);
  return ExitCode::ok;
}

}  // namespace

Command reload_command() {
  return {
      .name = "reload",
      .summary = "Load a plugin's file again, and keep the world",
      .operands = {"PLUGIN", "Its name, as `status` shows it", 1, 1},
      .flags = {{"--discard", "NAME,...",
                 "Lose these stored types or fields, if the new version has no place for them"}},
      .details = "If the reload fails, the running version stays.",
      .examples = {"reload skirmish", "reload ledger --discard Account.rate"},
      .run = run_reload};
}

}  // namespace orrery::cli
