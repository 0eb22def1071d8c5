#include "cli/commands/commands.hpp"

namespace orrery::cli {
namespace {

ExitCode run_hash(const Invocation& invocation) {
  const auto response = invocation.daemon().call(v1::HashRequest());
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("{} at tick {}", response.hash(), response.stamp().tick()));
  return ExitCode::ok;
}

}  // namespace

Command hash_command() {
  return {.name = "hash",
          .summary = "Digest the world; equal worlds have equal hashes",
          .examples = {"hash", "hash --json | jq -r .hash"},
          .run = run_hash};
}

}  // namespace orrery::cli
