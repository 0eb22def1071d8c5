#include "cli/commands/commands.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

ExitCode run_trace(const Invocation& invocation) {
  const bool named = !invocation.operands().empty();
  const std::string path = named ? invocation.operands()[0] : "orrery-trace.json";
  if (path == "-" && invocation.json()) reject("- and --json both want standard output");
  const auto response = invocation.daemon().call(v1::GetTraceRequest());
  if (path == "-") {
    write_output(response.json());
    return ExitCode::ok;
  }
  if (named || !invocation.json()) write_file(path, response.json());
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("wrote {} ({}); open it at https://ui.perfetto.dev", path,
                         format_bytes(response.json().size())));
  return ExitCode::ok;
}

}  // namespace

Command trace_command() {
  return {.name = "trace",
          .summary = "Save the latest and the slowest recent ticks, job by job, for Perfetto",
          .operands = {"FILE", "orrery-trace.json by default, and - for standard output", 0, 1},
          .examples = {"trace", "trace slow.json", "trace - | gzip > slow.json.gz"},
          .run = run_trace};
}

}  // namespace orrery::cli
