#pragma once

#include <algorithm>
#include <optional>

namespace orrery::detail {

/// An estimate of how long some work takes, from recent measurements. It only decides how work is
/// shared among workers, and never affects a result.
class CostEstimate {
 public:
  /// Returns the estimate, or `guess` before the first measurement.
  [[nodiscard]] double nanoseconds(double guess) const { return nanoseconds_.value_or(guess); }
  /// The estimate falls slowly, since running heavy work on one thread costs more than waking a
  /// helper needlessly.
  void record(double nanoseconds) {
    nanoseconds_ = std::max(nanoseconds, nanoseconds_.value_or(0) / 2);
  }

 private:
  std::optional<double> nanoseconds_;
};

}  // namespace orrery::detail
