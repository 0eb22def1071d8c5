#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"

namespace orrery::cli {
namespace {

ExitCode run_allow(const Invocation& invocation) {
  v1::AllowInputRequest request;
  request.set_type(invocation.operands().at(0));
  const auto response = send_write(invocation, request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("allowed {} at tick {}", request.type(), response.stamp().tick()));
  return ExitCode::ok;
}

}  // namespace

Command allow_command() {
  return {.name = "allow",
          .summary = "Let in a type of input that was refused for crashing the daemon",
          .operands = {"TYPE", "Its name, as `status` shows it", 1, 1},
          .flags = with_write_flags({}),
          .examples = {"allow Join"},
          .run = run_allow};
}

}  // namespace orrery::cli
