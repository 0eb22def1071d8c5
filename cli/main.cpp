#include <csignal>

#include "cli/commands/commands.hpp"
#include "cli/error_report.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

ExitCode run_command_line(int argc, char** argv) {
  const std::vector<Command> commands{
      new_command(),    dev_command(),      status_command(),   health_command(),
      top_command(),    ui_command(),       describe_command(), define_command(),
      spawn_command(),  get_command(),      set_command(),      despawn_command(),
      query_command(),  emit_command(),     observe_command(),  watch_command(),
      pause_command(),  step_command(),     resume_command(),   schedule_command(),
      enable_command(), disable_command(),  allow_command(),    timers_command(),
      cancel_command(), trace_command(),    hash_command(),     snapshot_command(),
      reload_command(), asset_command(),    sessions_command(), kick_command(),
      token_command(),  generate_command(), cluster_command(),  switchover_command(),
      worlds_command()};
  const std::optional<CommandLine> line = parse_command_line(argc, argv, commands);
  if (!line) return ExitCode::ok;
  try {
    return line->command->run(Invocation(*line));
  } catch (const client::CallError& error) {
    return report_call_error(error, line->endpoint);
  }
}

}  // namespace
}  // namespace orrery::cli

int main(int argc, char** argv) {
  using namespace orrery::cli;
  std::signal(SIGPIPE, SIG_IGN);
  use_utf8();
  capture_grpc_log();
  try {
    return static_cast<int>(run_command_line(argc, argv));
  } catch (const std::exception& error) {
    print_note(std::string("orreryctl: ") + error.what());
    const bool is_usage_error = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
    return static_cast<int>(is_usage_error ? ExitCode::usage : ExitCode::failed);
  }
}
