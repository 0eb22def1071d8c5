#include "cli/commands/commands.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

ExitCode run_snapshot(const Invocation& invocation) {
  const auto response = invocation.daemon().call(v1::SnapshotRequest());
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("wrote {} ({}) in the data directory, at tick {}", response.file(),
                         format_bytes(response.bytes()), response.stamp().tick()));
  return ExitCode::ok;
}

}  // namespace

Command snapshot_command() {
  return {.name = "snapshot",
          .summary = "Write a snapshot to the daemon's data directory",
          .examples = {"snapshot", "snapshot --timeout 300 --json | jq -r .file"},
          .run = run_snapshot};
}

}  // namespace orrery::cli
