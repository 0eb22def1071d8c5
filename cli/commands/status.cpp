#include "cli/commands/commands.hpp"
#include "cli/commands/leader_of.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

void add_data_directory(const v1::DataDirectoryStatus& data, Table& table) {
  table.add({"storage", fmt::format("{}, synced to revision {}, last snapshot at tick {}",
                                    data.read_only() ? "read-only replay" : "on disk",
                                    data.synced_revision(), data.snapshot_tick())});
  if (!data.journal_failure().empty()) table.add({"JOURNAL FAILED", data.journal_failure()});
  if (!data.snapshot_failure().empty()) table.add({"SNAPSHOT FAILED", data.snapshot_failure()});
}

void add_crashes(const v1::GetStatusResponse& status, Table& table) {
  if (!status.crash().empty()) table.add({"CRASHED", status.crash()});
  for (const v1::InputCrashes& input : status.input_crashes()) {
    const std::string count = fmt::format("{} (crashes: {})", input.type(), input.crashes());
    if (input.refused()) {
      table.add({"INPUT REFUSED", fmt::format("{}, until a new build or `orreryctl allow {}`",
                                              count, input.type())});
    } else {
      table.add({"input crashed", count});
    }
  }
  for (const v1::SenderCrashes& sender : status.sender_crashes()) {
    const std::string count = fmt::format("{} (crashes: {})", sender.sender(), sender.crashes());
    if (sender.suspended()) {
      table.add(
          {"SENDER SUSPENDED", fmt::format("{}, until a new build or `orreryctl allow --sender {}`",
                                           count, sender.sender())});
    } else {
      table.add({"sender crashed", count});
    }
  }
}

/// Adds nothing for a leader, or for a daemon that runs alone.
void add_standby(const Invocation& invocation, Table& table) {
  v1::GetClusterResponse cluster;
  try {
    if (invocation.daemon().serving("leader")) return;
    cluster = invocation.daemon().call(v1::GetClusterRequest());
  } catch (const client::CallError&) {
    // An older daemon knows nothing of clusters.
    return;
  }
  const v1::ClusterMember* const leader = leader_of(cluster);
  if (leader == nullptr || leader->id() == cluster.self()) {
    return table.add({"role", "standby, with no leader"});
  }
  table.add({"role", fmt::format("standby of {}; see `orreryctl cluster`", leader->address())});
}

/// Adds nothing for a world that has no name and no messages.
void add_messaging(const Invocation& invocation, Table& table) {
  v1::ListWorldsResponse response;
  try {
    response = invocation.daemon().call(v1::ListWorldsRequest());
  } catch (const client::CallError&) {
    // An older daemon knows nothing of other worlds.
    return;
  }
  if (!response.name().empty()) table.add({"world", response.name()});
  if (!response.suspended().empty()) {
    table.add({"MESSAGES SUSPENDED", response.suspended() + "; see `orreryctl worlds`"});
  }
  std::uint64_t waiting = 0;
  std::uint64_t mismatched = 0;
  for (const v1::OtherWorld& world : response.worlds()) {
    waiting += world.waiting();
    if (world.mismatched()) ++mismatched;
  }
  if (mismatched > 0) {
    table.add(
        {"MISMATCHED", format_count(mismatched, "world", "worlds") + "; see `orreryctl worlds`"});
  }
  if (waiting > 0) {
    table.add({"outbox", fmt::format("{}{} waiting; see `orreryctl worlds`",
                                     response.omitted() > 0 ? "at least " : "",
                                     format_count(waiting, "message", "messages"))});
  }
}

ExitCode run_status(const Invocation& invocation) {
  const auto status = invocation.daemon().call(v1::GetStatusRequest());
  if (invocation.print_if_json(status)) return ExitCode::ok;
  Table table;
  table.add({"state", status.paused() ? "paused" : "running"});
  add_standby(invocation, table);
  add_messaging(invocation, table);
  add_crashes(status, table);
  table.add({"tick", std::to_string(status.stamp().tick())});
  table.add({"tick rate", fmt::format("{} Hz", status.tick_rate())});
  table.add({"entities", std::to_string(status.entities())});
  table.add({"archetypes", std::to_string(status.archetypes())});
  table.add({"timers", std::to_string(status.timers())});
  table.add({"workers", std::to_string(status.workers())});
  table.add({"memory", format_bytes(status.resident_bytes())});
  if (status.has_data_directory()) {
    add_data_directory(status.data_directory(), table);
  } else {
    table.add({"storage", "in memory"});
  }
  for (const v1::PluginInfo& plugin : status.plugins()) {
    const std::string version = plugin.version().empty() ? "" : " " + plugin.version();
    table.add({"plugin", fmt::format("{}{} ({})", plugin.name(), version, plugin.digest())});
  }
  table.add({"timeline", std::to_string(status.stamp().timeline())});
  table.add({"revision", std::to_string(status.stamp().revision())});
  table.add({"version", status.version()});
  write_output(table.take_text());
  return ExitCode::ok;
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "Show the state of the world and its daemon",
          .examples = {"status", "status --json | jq -r .stamp.tick"},
          .run = run_status};
}

}  // namespace orrery::cli
