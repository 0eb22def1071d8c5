#include "cli/commands/commands.hpp"
#include "cli/project/dev_loop.hpp"

namespace orrery::cli {
namespace {

ExitCode run_dev(const Invocation& invocation) {
  if (invocation.json()) reject("dev has no response for --json to print");
  const std::string config = invocation.value("--config").value_or("world.toml");
  for (const std::string& needed : {std::string("CMakeLists.txt"), config}) {
    if (std::filesystem::exists(needed)) continue;
    reject("there is no {} here; run this in a project, such as `orreryctl new NAME` makes",
           needed);
  }
  DevLoop(config, invocation.operands(), invocation.endpoint()).run();
  return ExitCode::ok;
}

}  // namespace

Command dev_command() {
  return {.name = "dev",
          .summary = "Build and run the project in this folder, and reload it at each save",
          .operands = {"FLAGS", "More flags for the daemon, after --", 0, Operands::any},
          .flags = {{"--config", "FILE", "The daemon's settings; world.toml by default"}},
          .details =
              "If a build or a migration fails, the running version stays. A daemon that\n"
              "crashes is started again, and so is one whose config is saved.",
          .examples = {"dev", "dev -- --players-listen 127.0.0.1:8000"},
          .run = run_dev};
}

}  // namespace orrery::cli
