// The commands that show and end players' sessions.

#include "cli/commands/commands.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

void print_sessions(const v1::ListSessionsResponse& response) {
  Table table({"ACCOUNT", "ENTITY", "STATE", "FOR", "ADDRESS", "LAST INPUT"});
  for (const v1::Session& session : response.sessions()) {
    table.add({session.account(), session.entity() == 0 ? "-" : std::to_string(session.entity()),
               session.connected() ? "connected" : "away",
               fmt::format("{:.0f} s", session.seconds()),
               session.connected() ? session.address() : "-", std::to_string(session.sequence())});
  }
  write_output(table.take_text());
}

ExitCode run_sessions(const Invocation& invocation) {
  v1::ListSessionsRequest request;
  request.set_after(invocation.value("--after").value_or(""));
  request.set_limit(
      static_cast<std::uint32_t>(invocation.unsigned_value("--limit", 1, 10'000).value_or(0)));
  const auto response = invocation.daemon().call(request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  if (!response.sessions().empty()) print_sessions(response);
  const std::string matched = format_count(response.matched(), "session", "sessions");
  print_note(std::cmp_equal(response.sessions_size(), response.matched())
                 ? matched
                 : fmt::format("the first {} of {}", response.sessions_size(), matched));
  return ExitCode::ok;
}

ExitCode run_kick(const Invocation& invocation) {
  v1::KickPlayerRequest request;
  request.set_account(invocation.operands().at(0));
  request.set_reason(invocation.value("--reason").value_or(""));
  const auto response = invocation.daemon().call(request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(
      fmt::format("kicked {} at tick {}", in_quotes(request.account()), response.stamp().tick()));
  return ExitCode::ok;
}

}  // namespace

Command sessions_command() {
  return {.name = "sessions",
          .summary = "List the players' sessions, by account",
          .flags = {{"--after", "ACCOUNT", "Only the accounts that sort after this one"},
                    {"--limit", "N", "List at most this many; 10000 by default, and at most"}},
          .examples = {"sessions", "sessions --json | jq -r '.sessions[]?.account'"},
          .run = run_sessions};
}

Command kick_command() {
  return {.name = "kick",
          .summary = "End a player's session",
          .operands = {"ACCOUNT", "The account, as `sessions` shows it", 1, 1},
          .flags = {{"--reason", "TEXT", "What the player is told, in at most 123 bytes"}},
          .details = "The player may connect again, unless the game refuses it.",
          .examples = {"kick ada", "kick ada --reason 'Mind your language.'"},
          .run = run_kick};
}

}  // namespace orrery::cli
