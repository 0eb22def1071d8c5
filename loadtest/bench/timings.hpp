#pragma once

#include <chrono>
#include <numeric>
#include <vector>

#include <orrery/diagnostics.hpp>

#include "load/report.hpp"

namespace orrery::bench {

using Clock = std::chrono::steady_clock;

inline double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// Records how long each tick of a run took, and how busy each worker was.
class Timings {
 public:
  void add_tick(std::chrono::duration<double, std::milli> took) {
    ticks_ms_.push_back(took.count());
  }
  void add_busy(std::size_t worker, std::chrono::nanoseconds busy) {
    if (worker >= busy_.size()) busy_.resize(worker + 1);
    busy_[worker] += busy;
  }

  [[nodiscard]] std::size_t ticks() const { return ticks_ms_.size(); }
  [[nodiscard]] double median_ms() const { return load::percentile(ticks_ms_, 0.5); }
  [[nodiscard]] double p99_ms() const { return load::percentile(ticks_ms_, 0.99); }
  /// Returns the busy time of all workers, summed over the whole run.
  [[nodiscard]] double busy_ms() const {
    return std::chrono::duration<double, std::milli>(std::reduce(busy_.begin(), busy_.end()))
        .count();
  }
  /// Returns the imbalance between the workers' busy times over the whole run.
  [[nodiscard]] double imbalance_percent() const { return 100 * imbalance(busy_); }

 private:
  std::vector<double> ticks_ms_;
  std::vector<std::chrono::nanoseconds> busy_;
};

template <class Work>
void time_into(Timings& timings, Work work) {
  const Clock::time_point start = Clock::now();
  work();
  timings.add_tick(Clock::now() - start);
}

}  // namespace orrery::bench
