#include "cli/commands/commands.hpp"
#include "cli/inspector/inspector.hpp"

namespace orrery::cli {
namespace {

ExitCode run_ui(const Invocation& invocation) {
  const auto port = invocation.unsigned_value("--port", 0, UINT16_MAX).value_or(7463);
  if (invocation.json()) reject("ui has no response for --json to print");
  serve_inspector(invocation.endpoint(), static_cast<std::uint16_t>(port));
  return ExitCode::ok;
}

}  // namespace

Command ui_command() {
  return {
      .name = "ui",
      .summary = "Serve the inspector page on loopback, until Ctrl-C",
      .flags = {{"--port", "PORT", "7463 by default, and 0 lets the system choose"}},
      .examples = {"ui", "ui --port 0 --target game-0.example.com:7460 --tls --token-file token"},
      .run = run_ui};
}

}  // namespace orrery::cli
