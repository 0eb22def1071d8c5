#pragma once

#include <fstream>
#include <string>

#include "bench/scrape.hpp"
#include "bench/simulation.hpp"
#include "client/client.hpp"
#include "client/local_daemon.hpp"

namespace orrery::bench {

/// Runs a paused daemon, and reads its timings and memory use.
class MeasuredDaemon {
 public:
  explicit MeasuredDaemon(const client::Arguments& flags)
      : daemon_({program_folder() / "orreryd"}, client::operator+({"--paused"}, flags)) {}

  /// Runs the ticks, and returns how many milliseconds they took.
  double step(unsigned ticks) const {
    v1::StepRequest request;
    request.set_ticks(ticks);
    const Clock::time_point start = Clock::now();
    client.call(request);
    return milliseconds_since(start);
  }

  [[nodiscard]] std::uint64_t hash() const { return client.call(v1::HashRequest()).hash(); }

  [[nodiscard]] std::string address() const { return daemon_.address(); }
  [[nodiscard]] double metric(const std::string& name) const {
    return scrape_metric(daemon_.address("metrics"), name);
  }

  /// Returns the duration that the daemon logged for a stage of its recovery.
  [[nodiscard]] double logged_ms(const std::string& message) const {
    const std::string log = daemon_.log();
    const std::string key = R"("seconds":")";
    return 1000 * std::stod(log.substr(log.find(key, log.find('"' + message + '"')) + key.size()));
  }

  /// `field` is VmRSS for the current size, or VmHWM for the peak since `reset_peak_memory`.
  [[nodiscard]] double resident_mb(const std::string& field) {
    std::ifstream status(proc_file("status"));
    std::string word;
    while (status >> word && word != field + ':') continue;
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
  }
  void reset_peak_memory() { std::ofstream(proc_file("clear_refs")) << 5; }

 private:
  std::string proc_file(const std::string& name) {
    return "/proc/" + std::to_string(daemon_.process().pid()) + "/" + name;
  }

  client::LocalDaemon daemon_;

 public:
  const client::Client client{daemon_.address(), std::chrono::hours(1)};
};

}  // namespace orrery::bench
