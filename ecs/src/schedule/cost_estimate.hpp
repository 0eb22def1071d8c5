#pragma once

#include <algorithm>
#include <optional>

namespace orrery::detail {

/// How long something has taken of late. It only steers how work is shared, never a result.
class CostEstimate {
 public:
  /// Until it is measured, it is taken to be `guess`.
  [[nodiscard]] double nanoseconds(double guess) const { return nanoseconds_.value_or(guess); }
  /// It falls slowly, since running heavy work inline costs more than waking a helper in vain.
  void measured(double nanoseconds) {
    nanoseconds_ = std::max(nanoseconds, nanoseconds_.value_or(0) / 2);
  }

 private:
  std::optional<double> nanoseconds_;
};

}  // namespace orrery::detail
