#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "orrery/v1/control.pb.h"

namespace orrery::cli {

/// Accumulates the tick reports of one interval, for `top`.
class TickSummary {
 public:
  explicit TickSummary(double tick_rate) : budget_ms_(1000 / tick_rate) {}

  void add(const v1::TickReport& report);
  /// Formats the summary as lines that are safe to print.
  [[nodiscard]] std::string text(const v1::GetStatusResponse& status,
                                 std::chrono::duration<double> interval) const;

 private:
  /// Accumulates the total and the maximum of one row's times.
  struct Times {
    void add(std::uint64_t nanoseconds);

    double total_ms = 0;
    double max_ms = 0;
  };

  [[nodiscard]] std::vector<std::string> row(const std::string& name, const Times& times) const;

  double budget_ms_;
  std::uint64_t ticks_ = 0;
  std::uint64_t overruns_ = 0;
  Times tick_;
  Times snapshot_pause_;
  std::vector<Times> workers_;
  std::map<std::string, Times> systems_;
};

}  // namespace orrery::cli
