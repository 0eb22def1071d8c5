// The commands that show a cluster and change its leader.

#include "cli/commands/commands.hpp"
#include "cli/commands/leader_of.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

/// Only the leader knows every member and its lag, but only a member knows its own problem.
v1::GetClusterResponse best_view_of_cluster(const Invocation& invocation) {
  constexpr std::chrono::seconds leader_timeout(1);
  v1::GetClusterResponse own = invocation.daemon().call(v1::GetClusterRequest());
  const v1::ClusterMember* const leader = leader_of(own);
  if (leader == nullptr || leader->id() == own.self() || !own.problem().empty()) return own;
  try {
    v1::GetClusterResponse leaders = invocation.daemon()
                                         .redirected(leader->address(), leader_timeout)
                                         .call(v1::GetClusterRequest());
    if (leaders.self() == leader->id()) return leaders;
    print_note(fmt::format("another daemon than the leader answers at {}", leader->address()));
  } catch (const std::exception& error) {
    print_note(fmt::format("cannot ask the leader at {}: {}", leader->address(), error.what()));
  }
  return own;
}

std::string role_text(const v1::ClusterMember& member) {
  switch (member.role()) {
    case v1::ClusterMember::ROLE_STARTING:
      return "starting";
    case v1::ClusterMember::ROLE_CATCHING_UP:
      return "catching up";
    case v1::ClusterMember::ROLE_IN_SYNC:
      return "in sync";
    case v1::ClusterMember::ROLE_LEADER:
      return "leader";
    default:
      return "unknown";
  }
}

void print_members(const v1::GetClusterResponse& cluster) {
  const v1::ClusterMember* const leader = leader_of(cluster);
  const bool knows_lag = leader != nullptr && leader->id() == cluster.self();
  Table table({"ADDRESS", "ROLE", "LINK", "REVISION", "LAG", "ID"});
  for (const v1::ClusterMember& member : cluster.members()) {
    const bool is_self = member.id() == cluster.self();
    const char* const link = member.connected() ? "connected" : "none";
    const std::string lag =
        fmt::format("{}, {:.3f} s", format_count(member.lag_revisions(), "revision", "revisions"),
                    member.lag_seconds());
    table.add({member.address(), role_text(member), is_self ? "self" : link,
               member.connected() ? std::to_string(member.synced_revision()) : "-",
               knows_lag && member.connected() && !is_self ? lag : "-",
               fmt::format("{:016x}", member.id())});
  }
  write_output(table.take_text());
}

ExitCode run_cluster(const Invocation& invocation) {
  const v1::GetClusterResponse cluster = best_view_of_cluster(invocation);
  if (invocation.print_if_json(cluster)) return ExitCode::ok;
  Table table;
  table.add({"epoch", std::to_string(cluster.epoch())});
  if (!cluster.coordinator_failure().empty()) {
    table.add({"COORDINATOR FAILED", cluster.coordinator_failure()});
  }
  if (!cluster.problem().empty()) table.add({"PROBLEM", cluster.problem()});
  write_output(table.take_text() + '\n');
  print_members(cluster);
  return ExitCode::ok;
}

ExitCode run_switchover(const Invocation& invocation) {
  v1::SwitchoverRequest request;
  request.set_to(invocation.value("--to").value_or(""));
  const auto response = invocation.daemon().call(request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("{} leads, in epoch {}", printable(response.leader()), response.epoch()));
  return ExitCode::ok;
}

}  // namespace

Command cluster_command() {
  return {.name = "cluster",
          .summary = "Show a cluster's members, their roles and their lag",
          .details =
              "It shows the leader's view, unless the leader does not answer or the member that\n"
              "was asked has a problem. LINK is `self` for the member whose view it is.",
          .examples = {"cluster", "cluster --target a:7460,b:7460 --json"},
          .run = run_cluster};
}

Command switchover_command() {
  return {.name = "switchover",
          .summary = "Have the leader hand over to a standby that is in sync",
          .flags = {{"--to", "ADDRESS", "The standby, as `cluster` shows it; any by default"}},
          .examples = {"switchover", "switchover --to b:7460"},
          .run = run_switchover};
}

}  // namespace orrery::cli
