#include "timings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace orrery::bench {

void Timings::add_busy(std::size_t worker, Milliseconds busy) {
  if (worker >= busy_ms_.size()) busy_ms_.resize(worker + 1);
  busy_ms_[worker] += busy.count();
}

double Timings::imbalance() const {
  const double sum = std::accumulate(busy_ms_.begin(), busy_ms_.end(), 0.0);
  if (sum == 0) return 0;
  const auto [least, most] = std::ranges::minmax(busy_ms_);
  return (most - least) / (sum / static_cast<double>(busy_ms_.size()));
}

double Timings::percentile_ms(double share) const {
  if (ticks_ms_.empty()) throw std::runtime_error("no tick was timed");
  std::vector<double> sorted = ticks_ms_;
  std::ranges::sort(sorted);
  return sorted[static_cast<std::size_t>(std::ceil(share * static_cast<double>(sorted.size()))) -
                1];
}

}  // namespace orrery::bench
