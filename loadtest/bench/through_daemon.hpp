#pragma once

#include <chrono>
#include <functional>

#include "bench/contender.hpp"
#include "client/client.hpp"
#include "client/local_daemon.hpp"

namespace orrery::bench {

/// The plugin in a paused orreryd, stepped over gRPC. Times are the daemon's own, from WatchTicks.
class DaemonContender final : public Contender {
 public:
  explicit DaemonContender(Workload workload, const client::Arguments& flags = {});

  Totals run(unsigned ticks, Timings& timings) override;
  /// Resumes it for so long.
  void run_paced(std::chrono::milliseconds time, Timings& timings);

  [[nodiscard]] std::uint64_t count(const std::string& resource, const std::string& field) const;
  [[nodiscard]] std::uint64_t resident_bytes() const;
  /// Of all its threads, so far.
  [[nodiscard]] double cpu_seconds();

 private:
  /// `drive` returns the last tick that it has had run.
  void time_ticks(Timings& timings, const std::function<std::uint64_t()>& drive);

  client::LocalDaemon daemon_;
  client::Client client_;
};

}  // namespace orrery::bench
