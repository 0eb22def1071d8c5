#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"

namespace orrery::cli {
namespace {

ExitCode run_allow(const Invocation& invocation) {
  v1::AllowInputRequest request;
  request.set_sender(invocation.unsigned_value("--sender", 1, UINT64_MAX).value_or(0));
  if (invocation.operands().empty() == (request.sender() == 0)) {
    reject("give either a type or --sender");
  }
  if (request.sender() == 0) request.set_type(invocation.operands()[0]);
  const auto response = send_write(invocation, request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  const std::string allowed =
      request.sender() == 0 ? request.type() : fmt::format("sender {}", request.sender());
  print_line(fmt::format("allowed {} at tick {}", allowed, response.stamp().tick()));
  return ExitCode::ok;
}

}  // namespace

Command allow_command() {
  return {.name = "allow",
          .summary = "Let in a type of input or a sender that has crashed the daemon",
          .operands = {"TYPE", "Its name, as `status` shows it", 0, 1},
          .flags = with_write_flags({{"--sender", "ID", "A suspended sender, in place of a type"}}),
          .examples = {"allow Join", "allow --sender 4294967296"},
          .run = run_allow};
}

}  // namespace orrery::cli
