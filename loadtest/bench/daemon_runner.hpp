#pragma once

#include <chrono>
#include <functional>

#include "bench/scenario_runner.hpp"
#include "client/client.hpp"
#include "client/local_daemon.hpp"

namespace orrery::bench {

/// Runs the million plugin in a paused orreryd, which it steps over gRPC. The tick times are the
/// daemon's own, from WatchTicks.
class DaemonRunner final : public ScenarioRunner {
 public:
  explicit DaemonRunner(ScenarioConfig config, const client::Arguments& flags = {});

  Totals run(unsigned ticks, Timings& timings) override;
  /// Lets the world run at its tick rate for `time`, and then pauses it again.
  void run_paced(std::chrono::milliseconds time, Timings& timings);

  [[nodiscard]] std::uint64_t read_counter(const std::string& resource,
                                           const std::string& field) const;
  [[nodiscard]] std::uint64_t resident_bytes() const;
  /// Returns the CPU time that all of the daemon's threads have used so far.
  [[nodiscard]] double cpu_seconds();

 private:
  /// Records the times of the ticks that `run_ticks` causes. `run_ticks` returns the number of its
  /// last tick.
  void time_ticks(Timings& timings, const std::function<std::uint64_t()>& run_ticks);

  client::LocalDaemon daemon_;
  client::Client client_;
};

}  // namespace orrery::bench
