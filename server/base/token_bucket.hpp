#pragma once

#include <algorithm>

#include "base/clock.hpp"

namespace orrery::server {

/// Limits a rate, and allows a burst. It starts full.
class TokenBucket {
 public:
  TokenBucket(double per_second, double burst)
      : per_second_(per_second), burst_(burst), tokens_(burst) {}

  /// Takes nothing, and returns false, if there is too little.
  bool take(double tokens, Time now) {
    tokens_ = level(now);
    updated_ = now;
    if (tokens_ < tokens) return false;
    tokens_ -= tokens;
    return true;
  }

  [[nodiscard]] bool is_full(Time now) const { return level(now) >= burst_; }

 private:
  [[nodiscard]] double level(Time now) const {
    const double seconds = std::chrono::duration<double>(now - updated_).count();
    return std::min(burst_, tokens_ + seconds * per_second_);
  }

  double per_second_;
  double burst_;
  double tokens_;
  Time updated_;
};

}  // namespace orrery::server
