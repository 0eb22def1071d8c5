#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "orrery/tick.hpp"

namespace orrery {

/// An exception that game code threw, and that the library caught.
struct Failure {
  enum class Source { system, observer, handler };

  Source source;
  std::string_view name;
  std::string_view message;
};

/// The timing and outcome of one system in one tick.
struct SystemReport {
  std::string_view name;
  Phase phase;
  /// `start` and `end` are measured from the start of the tick. The intervals of fused systems
  /// overlap, since those systems alternate chunk by chunk.
  std::chrono::nanoseconds start;
  std::chrono::nanoseconds end;
  /// The time spent in the system, summed over all workers.
  std::chrono::nanoseconds busy;
  /// The message of the exception that the system threw, or empty.
  std::string_view failure;
};

/// An interval that one worker spent on one kind of work.
struct SpanReport {
  enum class Kind {
    jobs,    ///< One job of a system, or a few consecutive small ones.
    flush,   ///< Applying commands, and notifying observers.
    upkeep,  ///< Finalising events, and reclaiming dead entities' sparse components.
  };

  Kind kind = Kind::jobs;
  std::uint32_t worker = 0;
  /// For Kind::jobs only: the system's index in TickReport::systems, and the number of rows in the
  /// jobs.
  std::uint32_t system = 0;
  std::uint32_t rows = 0;
  /// `start` and `end` are measured from the start of the tick.
  std::chrono::nanoseconds start{};
  std::chrono::nanoseconds end{};
};

/// The timings of one tick. The report is valid until the next tick starts.
struct TickReport {
  std::uint64_t tick = 0;
  std::chrono::nanoseconds duration{};
  /// The systems that ran, in schedule order.
  std::span<const SystemReport> systems;
  /// The time that each worker spent in systems. The first worker is the thread that called tick.
  std::span<const std::chrono::nanoseconds> worker_busy;
  /// The spans are in no particular order. The spans of one worker do not overlap.
  std::span<const SpanReport> spans;
};

/// Returns (max - min) / mean of the workers' busy times, or 0 if no worker was busy.
[[nodiscard]] double imbalance(std::span<const std::chrono::nanoseconds> worker_busy);

/// Receives tick reports and failures, on the thread that ticks. This base class ignores them.
class Diagnostics {
 public:
  virtual ~Diagnostics() = default;

  virtual void on_tick(const TickReport& /*report*/) {}
  /// Is called once for each run of a system that threw, and for each exception from an observer,
  /// whether or not a tick is running.
  virtual void on_failure(const Failure& /*failure*/) {}
};

/// Writes failures, and timings if asked, as single lines. It logs each system or observer at most
/// once in `failure_interval`, and says how many of its failures it left out.
class LoggingDiagnostics final : public Diagnostics {
 public:
  using Sink = std::function<void(std::string_view line)>;

  /// Says where the lines go, and how often they are written.
  struct Options {
    /// Receives the lines about failures. If it is empty, they go to standard error.
    Sink failures;
    /// Receives a line with each system's start, end and busy time. If it is empty, timings are not
    /// logged.
    Sink timings;
    std::uint64_t timings_every_ticks = 60;
    std::chrono::nanoseconds failure_interval = std::chrono::seconds(1);
  };

  LoggingDiagnostics();
  explicit LoggingDiagnostics(Options options);

  void on_tick(const TickReport& report) override;
  void on_failure(const Failure& failure) override;

 private:
  /// When one system or observer was last logged, and how many failures were left out since.
  struct Logged {
    std::chrono::steady_clock::time_point at;
    std::uint64_t left_out = 0;
  };

  Options options_;
  std::map<std::string, Logged, std::less<>> logged_[2];
};

}  // namespace orrery
