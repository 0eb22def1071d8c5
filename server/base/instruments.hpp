#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

// Instruments are plain atomics. The Prometheus library's histogram shares a lock with the scrape,
// which the tick must never wait for.

namespace orrery::server {

using Count = std::atomic<std::uint64_t>;

/// A sum of durations.
class DurationCounter {
 public:
  void add(std::chrono::nanoseconds duration) { nanoseconds_ += duration.count(); }
  [[nodiscard]] double seconds() const { return static_cast<double>(nanoseconds_) / 1e9; }

 private:
  std::atomic<std::int64_t> nanoseconds_ = 0;
};

/// A lock-free histogram of durations.
class Histogram {
 public:
  /// The buckets' upper bounds, which include the tick periods of 120, 60, 30 and 20 Hz.
  static constexpr std::array bounds_seconds{0.00001, 0.0001, 0.00025, 0.0005, 0.001,  0.002,
                                             0.004,   0.0083, 0.0125,  0.0166, 0.0333, 0.05,
                                             0.1,     0.25,   1.0,     10.0};

  void observe(std::chrono::nanoseconds duration) {
    const double seconds = std::chrono::duration<double>(duration).count();
    ++counts_[std::ranges::lower_bound(bounds_seconds, seconds) - bounds_seconds.begin()];
    sum_.add(duration);
  }

  /// The count of one bucket, not cumulative. The bucket after the last bound is unbounded.
  [[nodiscard]] std::uint64_t count(std::size_t bucket) const { return counts_[bucket]; }
  [[nodiscard]] double sum_seconds() const { return sum_.seconds(); }

 private:
  std::array<Count, bounds_seconds.size() + 1> counts_{};
  DurationCounter sum_;
};

/// An instrument for each set of label values. A look-up takes a lock, so the tick thread looks up
/// its instruments once and keeps the references.
template <class Instrument>
class Labelled {
 public:
  using Labels = std::vector<std::string>;

  Instrument& with(const Labels& labels) {
    const std::lock_guard lock(mutex_);
    return instruments_[labels];
  }

  [[nodiscard]] std::vector<std::pair<const Labels*, const Instrument*>> all() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::pair<const Labels*, const Instrument*>> result;
    result.reserve(instruments_.size());
    for (const auto& [labels, instrument] : instruments_) result.emplace_back(&labels, &instrument);
    return result;
  }

 private:
  mutable std::mutex mutex_;
  std::map<Labels, Instrument> instruments_;
};

}  // namespace orrery::server
