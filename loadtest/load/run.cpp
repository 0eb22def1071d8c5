#include "load/run.hpp"

#include <filesystem>
#include <iomanip>
#include <iostream>
#include <thread>

#include "client/local_daemon.hpp"
#include "load/churn.hpp"
#include "load/gateways.hpp"
#include "load/tick_watcher.hpp"

namespace orrery::load {
namespace {

using Workloads = std::vector<std::unique_ptr<Workload>>;

Workloads workloads_for(const Target& target, const Options& options) {
  Workloads workloads;
  workloads.push_back(make_tick_watcher(target));
  if (options.churn.rate > 0) workloads.push_back(make_churn(target, options.churn));
  if (options.gateways) workloads.push_back(make_gateways(target, *options.gateways));
  return workloads;
}

void show_progress(const Workloads& workloads, std::chrono::seconds elapsed) {
  std::string line;
  for (const auto& workload : workloads) line += " | " + workload->progress();
  std::cerr << std::setw(4) << elapsed.count() << " s" << line << '\n';
}

Report measure(const std::string& address, const Options& options,
               const std::atomic<bool>& interrupted) {
  Target target{options.endpoint, std::chrono::seconds(options.seconds)};
  target.endpoint.target = address;
  const Workloads workloads = workloads_for(target, options);
  std::cerr << "Loading " << address << " for " << options.seconds << " s\n";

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

Report measure_own_daemon(const Options& options, const std::atomic<bool>& interrupted) {
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("orreryd");
  std::cerr << "Starting " << program.string() << '\n';
  // The plugin is set by a variable, so that a --plugin among the user's flags replaces it.
  client::LocalDaemon daemon({"env", "ORRERY_PLUGINS=million", program}, options.daemon_flags);

  try {
    Report report = measure(daemon.address(), options, interrupted);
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
                                         : measure(options.endpoint.target, options, interrupted);
}

}  // namespace orrery::load
