#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "orrery/diagnostics.hpp"

namespace orrery::detail {

/// What each worker did when, in the tick in progress. Every job has a slot, so workers write with
/// no lock, and a tick needs the same room however its jobs were shared out.
class SpanLog {
 public:
  using Clock = std::chrono::steady_clock;

  void begin_tick(Clock::time_point start) {
    start_ = start;
    spans_.clear();
  }

  /// Valid until the next call. Those that stay as they are do not show.
  std::span<SpanReport> add_slots(std::size_t count) {
    spans_.resize(spans_.size() + count);
    return std::span(spans_).last(count);
  }

  [[nodiscard]] std::chrono::nanoseconds since_start(Clock::time_point time) const {
    return time - start_;
  }

  /// Does `work` on the thread that ticks, and gives it a span.
  template <class Work>
  void time(SpanReport::Kind kind, Work work) {
    const auto start = since_start(Clock::now());
    work();
    spans_.push_back({.kind = kind, .start = start, .end = since_start(Clock::now())});
  }

  /// Until now, spans have named systems by their numbers. `places` has the index of each in the
  /// tick's report.
  std::span<const SpanReport> end_tick(std::span<const std::uint32_t> report_indices) {
    std::erase_if(spans_, [](const SpanReport& span) { return span.end.count() == 0; });
    for (SpanReport& span : spans_) {
      if (span.kind == SpanReport::Kind::jobs) span.system = report_indices[span.system];
    }
    return spans_;
  }

 private:
  Clock::time_point start_;
  std::vector<SpanReport> spans_;
};

}  // namespace orrery::detail
