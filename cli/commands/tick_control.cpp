// The commands that stop and start the ticks.

#include "cli/commands/commands.hpp"
#include "cli/syntax/numbers.hpp"

namespace orrery::cli {
namespace {

template <class Request>
ExitCode control_ticks(const Invocation& invocation, const Request& request, const char* outcome) {
  const auto response = invocation.daemon().call(request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("{} tick {}", outcome, response.stamp().tick()));
  return ExitCode::ok;
}

ExitCode run_pause(const Invocation& invocation) {
  return control_ticks(invocation, v1::PauseRequest(), "paused at");
}

ExitCode run_resume(const Invocation& invocation) {
  return control_ticks(invocation, v1::ResumeRequest(), "resumed at");
}

ExitCode run_step(const Invocation& invocation) {
  v1::StepRequest request;
  for (const std::string& ticks : invocation.operands()) {
    request.set_ticks(parse_unsigned("TICKS", ticks, 1, UINT32_MAX));
  }
  return control_ticks(invocation, request, "stepped to");
}

}  // namespace

Command pause_command() {
  return {.name = "pause",
          .summary = "Stop the ticks; calls are still served",
          .examples = {"pause"},
          .run = run_pause};
}

Command step_command() {
  return {.name = "step",
          .summary = "Run ticks on a paused world",
          .operands = {"TICKS", "How many; 1 by default", 0, 1},
          .details = "Ctrl-C or --timeout stops it at the tick that it has reached.",
          .examples = {"step", "step 36000 --timeout 0"},
          .run = run_step};
}

Command resume_command() {
  return {.name = "resume",
          .summary = "Start the ticks again",
          .examples = {"resume"},
          .run = run_resume};
}

}  // namespace orrery::cli
