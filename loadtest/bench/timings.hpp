#pragma once

#include <chrono>
#include <span>
#include <vector>

namespace orrery::bench {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

/// How long each of a run's ticks took, and how the work was shared.
class Timings {
 public:
  void add_tick(Milliseconds duration) { ticks_ms_.push_back(duration.count()); }
  void add_busy(std::size_t worker, Milliseconds busy);

  [[nodiscard]] double median_ms() const { return percentile_ms(0.5); }
  [[nodiscard]] double p99_ms() const { return percentile_ms(0.99); }
  /// (max - min) / mean of the workers' busy times over the whole run.
  [[nodiscard]] double imbalance() const;

 private:
  [[nodiscard]] double percentile_ms(double share) const;

  std::vector<double> ticks_ms_;
  std::vector<double> busy_ms_;
};

}  // namespace orrery::bench
