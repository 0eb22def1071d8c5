#pragma once

#include <array>
#include <map>

#include "base/metrics.hpp"
#include "node/game_metric_sampler.hpp"
#include "state/state_machine.hpp"

namespace orrery::server {

/// Turns commits into metrics and log lines. A steady tick takes no lock and allocates nothing.
class CommitReporter {
 public:
  CommitReporter(const StateMachine& state, Metrics& metrics, bool log_timings);

  void report(const Commit& commit);
  /// While this is off, commits move no counter. An earlier run has counted what a start replays.
  void set_counting(bool counting);
  /// Reports who is newly suspended and what is newly refused. Commits do so only while counting,
  /// since a later record of a replay may lift either, so call it once a recovery is over.
  void report_crashes();

 private:
  static constexpr std::size_t phase_count = static_cast<std::size_t>(Phase::pre_render) + 1;

  struct SystemInstruments {
    Histogram* duration;
    Count* failures;
  };

  struct InputInstruments {
    Count* crashes;
    Count* refused;
  };

  /// Looks up the instruments of the present game's systems and inputs, which a migration replaces.
  void bind_instruments();
  void count(const Commit& commit);
  void report_tick(const TickReport& report);
  void report_workers(std::span<const std::chrono::nanoseconds> busy);
  void report_failures(const Commit::Failures& failures);
  void bind_input(const std::string& type);
  void report_refused_types(const InputCrashes& crashes);
  void report_suspended_senders(const InputCrashes& crashes);
  void report_world();

  const StateMachine& state_;
  Metrics& metrics_;
  bool log_timings_;
  bool counting_ = true;
  /// The world's totals at the last commit. They span its whole life, and the counters one run.
  WorldStats totals_{};
  LoggingDiagnostics logging_;
  GameMetricSampler game_metrics_{metrics_};
  std::map<Verdict::Outcome, Count*> verdicts_;
  std::map<std::string, SystemInstruments, std::less<>> systems_;
  /// It keeps the types of earlier games, so that their gauges return to zero.
  std::map<std::string, InputInstruments> inputs_;
  InputCrashes input_crashes_;
  /// Null for a phase that has no system in a tick.
  std::array<Histogram*, phase_count> phases_{};
  std::vector<DurationCounter*> workers_;

  /// The workers' imbalance is measured over a window of one second.
  std::uint64_t window_ticks_ = 0;
  std::uint64_t ticks_in_window_ = 0;
  std::vector<std::chrono::nanoseconds> window_busy_;
};

}  // namespace orrery::server
