#include "load/run.hpp"

#include <iomanip>
#include <iostream>
#include <thread>

#include "client/temporary_folder.hpp"
#include "load/churn.hpp"
#include "load/gateways.hpp"
#include "load/hand_offs.hpp"
#include "load/own_daemon.hpp"
#include "load/own_worlds.hpp"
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

Report run_workloads(const Workloads& workloads, const Options& options,
                     const std::atomic<bool>& interrupted) {
  const std::chrono::seconds run_time(options.seconds);
  for (const auto& workload : workloads) workload->start();
  const Clock::time_point origin = Clock::now();
  for (std::chrono::seconds elapsed(0); elapsed < run_time && !interrupted;) {
    std::this_thread::sleep_until(origin + ++elapsed);
    show_progress(workloads, elapsed);
  }
  for (const auto& workload : workloads) workload->stop();

  Report report(options.timing_gates);
  for (const auto& workload : workloads) workload->finish(report);
  return report;
}

Target target_at(const std::string& address, const Options& options) {
  Target target{options.endpoint, std::chrono::seconds(options.seconds)};
  target.endpoint.target = address;
  return target;
}

/// A null `daemon` means the options' target.
Report measure(OwnDaemon* daemon, const Options& options, const std::atomic<bool>& interrupted) {
  const Target target =
      target_at(daemon != nullptr ? daemon->address() : options.endpoint.target, options);
  const Workloads workloads = workloads_for(target, daemon, options);
  std::cerr << "Loading " << target.endpoint.target << " for " << options.seconds << " s\n";
  return run_workloads(workloads, options, interrupted);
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

/// A null `own` means that the targets were given.
Report measure_pair(const std::array<Target, 2>& targets, const OwnWorlds* own,
                    const Options& options, const std::atomic<bool>& interrupted) {
  Workloads workloads;
  workloads.push_back(make_tick_watcher(targets[0], "first_"));
  workloads.push_back(make_tick_watcher(targets[1], "second_"));
  workloads.push_back(make_hand_offs(targets, own));
  std::cerr << "Loading " << targets[0].endpoint.target << " and " << targets[1].endpoint.target
            << " for " << options.seconds << " s\n";
  return run_workloads(workloads, options, interrupted);
}

Report measure_own_worlds(const Options& options, const std::atomic<bool>& interrupted) {
  // A journey takes a tick or two, so at 60 Hz these can make several times the target rate.
  client::Arguments flags = options.daemon_flags;
  flags.insert(flags.begin(), {"--set", "traders.count=250"});
  OwnWorlds own({"ORRERY_PLUGINS=traders"}, flags);
  try {
    Report report = measure_pair(
        {target_at(own.first().address(), options), target_at(own.second().address(), options)},
        &own, options, interrupted);
    report.add("first_exit_code", own.first().stop(), must_be_zero);
    report.add("second_exit_code", own.second().stop(), must_be_zero);
    return report;
  } catch (const std::runtime_error&) {
    std::cerr << "The first daemon's log:\n" << own.first().log();
    std::cerr << "The second daemon's log:\n" << own.second().log();
    throw;
  }
}

}  // namespace

Report run(const Options& options, const std::atomic<bool>& interrupted) {
  if (options.hand_offs) {
    if (options.endpoint.target.empty()) return measure_own_worlds(options, interrupted);
    return measure_pair({target_at(options.endpoint.target, options),
                         target_at(options.hand_offs->second_target, options)},
                        nullptr, options, interrupted);
  }
  return options.endpoint.target.empty() ? measure_own_daemon(options, interrupted)
                                         : measure(nullptr, options, interrupted);
}

}  // namespace orrery::load
