#include "load/run.hpp"

#include <iomanip>
#include <iostream>
#include <thread>

#include "client/temporary_folder.hpp"
#include "load/churn.hpp"
#include "load/gateways.hpp"
#include "load/own_daemon.hpp"
#include "load/players.hpp"
#include "load/tick_watcher.hpp"
#include "load/transfers.hpp"

namespace orrery::load {
namespace {

using Workloads = std::vector<std::unique_ptr<Workload>>;

Workloads workloads_for(const Target& target, OwnDaemon* daemon, const Options& options) {
  Workloads workloads;
  if (options.transfers && daemon != nullptr) {
    workloads.push_back(make_transfers(*daemon, target, *options.transfers));
    return workloads;
  }
  workloads.push_back(make_tick_watcher(target));
  if (options.players && daemon != nullptr) {
    workloads.push_back(make_players(*daemon, target, *options.players));
    return workloads;
  }
  if (options.churn.rate > 0) workloads.push_back(make_churn(target, options.churn));
  if (options.gateways) workloads.push_back(make_gateways(target, *options.gateways));
  return workloads;
}

void show_progress(const Workloads& workloads, std::chrono::seconds elapsed) {
  std::string line;
  for (const auto& workload : workloads) line += " | " + workload->progress();
  std::cerr << std::setw(4) << elapsed.count() << " s" << line << '\n';
}

/// A null `daemon` means the options' target.
Report measure(OwnDaemon* daemon, const Options& options, const std::atomic<bool>& interrupted) {
  Target target{options.endpoint, std::chrono::seconds(options.seconds)};
  if (daemon != nullptr) target.endpoint.target = daemon->address();
  const Workloads workloads = workloads_for(target, daemon, options);
  std::cerr << "Loading " << target.endpoint.target << " for " << options.seconds << " s\n";

  for (const auto& workload : workloads) workload->start();
  const Clock::time_point origin = Clock::now();
  for (std::chrono::seconds elapsed(0); elapsed < target.run_time && !interrupted;) {
    std::this_thread::sleep_until(origin + ++elapsed);
    show_progress(workloads, elapsed);
  }
  for (const auto& workload : workloads) workload->stop();

  Report report(options.timing_gates);
  for (const auto& workload : workloads) workload->finish(report);
  return report;
}

client::Arguments environment_for(const Options& options) {
  if (options.players) return environment_for_players(*options.players);
  return {options.transfers ? "ORRERY_PLUGINS=bank" : "ORRERY_PLUGINS=million"};
}

Report measure_own_daemon(const Options& options, const std::atomic<bool>& interrupted) {
  std::optional<client::TemporaryFolder> data;
  client::Arguments flags = options.daemon_flags;
  // The user's flags come last, so that a --data-dir among them wins.
  if (options.transfers || options.players) {
    flags.insert(flags.begin(), {"--data-dir", data.emplace().path()});
  }
  OwnDaemon daemon(environment_for(options), flags);

  try {
    Report report = measure(&daemon, options, interrupted);
    report.add("daemon_exit_code", daemon.stop(), must_be_zero);
    return report;
  } catch (const client::CallError&) {
    std::cerr << "The daemon's log:\n" << daemon.log();
    throw;
  }
}

}  // namespace

Report run(const Options& options, const std::atomic<bool>& interrupted) {
  return options.endpoint.target.empty() ? measure_own_daemon(options, interrupted)
                                         : measure(nullptr, options, interrupted);
}

}  // namespace orrery::load
