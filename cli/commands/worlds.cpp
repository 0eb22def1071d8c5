// The command that shows the other worlds, and takes an operator's decisions about them.

#include "cli/commands/commands.hpp"
#include "cli/commands/leader_of.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

/// A standby has no links to other worlds, so its own list would show them all as down.
v1::ListWorldsResponse worlds_of_leader(const Invocation& invocation) {
  constexpr std::chrono::seconds leader_timeout(2);
  const client::Client& daemon = invocation.daemon();
  v1::ListWorldsResponse own = daemon.call(v1::ListWorldsRequest());
  if (daemon.serving("leader")) return own;
  std::string failure = "it knows of no leader";
  try {
    const v1::GetClusterResponse cluster = daemon.call(v1::GetClusterRequest());
    if (const v1::ClusterMember* const leader = leader_of(cluster)) {
      return daemon.redirected(leader->address(), leader_timeout).call(v1::ListWorldsRequest());
    }
  } catch (const std::exception& error) {
    failure = fmt::format("its leader cannot be asked: {}", error.what());
  }
  print_note("this is the view of a standby, which sends nothing; " + failure);
  return own;
}

std::string links_text(const v1::OtherWorld& world) {
  if (world.mismatched()) return "MISMATCHED";
  if (world.sending()) return world.receiving() ? "both ways" : "sending";
  return world.receiving() ? "receiving" : "none";
}

void print_other_worlds(const v1::ListWorldsResponse& response) {
  Table table({"WORLD", "ADDRESS", "LINK", "WAITING", "SIZE", "OLDEST", "ERROR"});
  for (const v1::OtherWorld& world : response.worlds()) {
    const bool waits = world.waiting() > 0;
    table.add({world.name(), world.address().empty() ? "-" : world.address(), links_text(world),
               std::to_string(world.waiting()), waits ? format_bytes(world.waiting_bytes()) : "-",
               waits ? fmt::format("{:.1f} s", world.oldest_seconds()) : "-",
               world.error().empty() ? "-" : world.error()});
  }
  write_output('\n' + table.take_text());
}

ExitCode list_worlds(const Invocation& invocation) {
  const v1::ListWorldsResponse response = worlds_of_leader(invocation);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  if (response.name().empty()) {
    print_note("this world exchanges no messages: its daemon has no --world-name");
  } else {
    Table table;
    table.add({"name", response.name()});
    if (invocation.daemon().call(v1::GetStatusRequest()).data_directory().read_only()) {
      table.add({"storage", "read-only replay, which exchanges no messages"});
    } else if (!response.suspended().empty()) {
      table.add({"SUSPENDED", response.suspended()});
      table.add({"", "once no other daemon runs this world, run `orreryctl worlds claim`"});
    }
    write_output(table.take_text());
  }
  if (!response.worlds().empty()) print_other_worlds(response);
  if (response.omitted() > 0) {
    print_note(fmt::format("and {} more, whose messages are no older", response.omitted()));
  }
  return ExitCode::ok;
}

ExitCode resolve_world(const Invocation& invocation, const v1::ResolveWorldRequest& request) {
  const auto response = invocation.daemon().call(request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  const std::string messages =
      format_count(response.messages(), "waiting message", "waiting messages");
  const std::uint64_t tick = response.stamp().tick();
  if (request.has_abandon()) {
    print_line(
        fmt::format("abandoned {} at tick {}, and failed {}", request.abandon(), tick, messages));
  } else {
    const std::string done = request.claim() ? "claimed this world" : "forgot " + request.forget();
    print_line(fmt::format("{} at tick {}; {} will be delivered", done, tick, messages));
  }
  return ExitCode::ok;
}

ExitCode run_worlds(const Invocation& invocation) {
  const Words& words = invocation.operands();
  if (words.empty() || words == Words{"list"}) return list_worlds(invocation);
  v1::ResolveWorldRequest request;
  if (words == Words{"claim"}) {
    request.set_claim(true);
  } else if (words.size() == 2 && words[0] == "forget") {
    request.set_forget(words[1]);
  } else if (words.size() == 2 && words[0] == "abandon") {
    request.set_abandon(words[1]);
  } else {
    reject("expected `worlds`, `worlds claim`, `worlds forget NAME` or `worlds abandon NAME`");
  }
  return resolve_world(invocation, request);
}

}  // namespace

Command worlds_command() {
  return {.name = "worlds",
          .summary = "List the other worlds and the messages that wait for them, or mend a link",
          .operands = {"ACTION", "list, claim, forget NAME or abandon NAME", 0, Operands::any},
          .details =
              "claim ends the suspension of a world that was copied, restored or renamed. Be sure\n"
              "that the original is gone. forget takes a world that was wiped or restored as it\n"
              "now is, and delivers what waits for it. abandon fails what waits for a world that\n"
              "is gone for good, although it may have handled some of that.",
          .examples = {"worlds", "worlds claim", "worlds forget south", "worlds abandon match-17"},
          .run = run_worlds};
}

}  // namespace orrery::cli
