#include "cli/commands/commands.hpp"

namespace orrery::cli {
namespace {

ExitCode run_health(const Invocation& invocation) {
  invocation.reject_together("--liveness", "--leader");
  std::string service;
  if (invocation.has("--liveness")) service = "liveness";
  if (invocation.has("--leader")) service = "leader";
  const bool serving = invocation.daemon().serving(service);
  const std::string status = serving ? "SERVING" : "NOT_SERVING";
  print_line(invocation.json() ? fmt::format(R"({{"status":"{}"}})", status) : status);
  return serving ? ExitCode::ok : ExitCode::not_serving;
}

}  // namespace

Command health_command() {
  return {
      .name = "health",
      .summary = "Ask whether the daemon is ready, or alive",
      .flags = {{"--liveness", "", "Ask only that it is not stuck, which holds while it starts"},
                {"--leader", "", "Ask whether it takes writes, which a standby does not"}},
      .details =
          "Needs no token, and also works on the plain-text port of --health-listen.\n"
          "Exits with 0 if it is serving, 7 if not, and 5 if it does not answer.",
      .examples = {"health", "health --liveness --target 127.0.0.1:7462 --timeout 2"},
      .run = run_health};
}

}  // namespace orrery::cli
