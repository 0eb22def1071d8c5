#include "cli/commands/commands.hpp"

namespace orrery::cli {
namespace {

ExitCode run_reload(const Invocation& invocation) {
  v1::ReloadPluginRequest request;
  request.set_name(invocation.operands().at(0));
  const auto response = invocation.daemon().call(request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("reloaded {} at tick {}", request.name(), response.stamp().tick()));
  for (const std::string& migration : response.migrations()) print_line("  " + migration);
  return ExitCode::ok;
}

}  // namespace

Command reload_command() {
  return {.name = "reload",
          .summary = "Load a plugin's file again, and keep the world",
          .operands = {"PLUGIN", "Its name, as `status` shows it", 1, 1},
          .details = "If the reload fails, the running version stays.",
          .examples = {"reload skirmish"},
          .run = run_reload};
}

}  // namespace orrery::cli
