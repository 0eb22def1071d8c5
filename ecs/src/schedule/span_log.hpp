#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "orrery/diagnostics.hpp"

namespace orrery::detail {

/// Records what each worker did, and when, during the current tick. Every job has its own slot, so
/// workers write without a lock, and a tick needs the same memory however its jobs are distributed.
class SpanLog {
 public:
  using Clock = std::chrono::steady_clock;

  void begin_tick(Clock::time_point start) {
    start_ = start;
    spans_.clear();
  }

  /// Appends empty slots, which are valid until the next call. A slot that is left empty is not
  /// reported.
  std::span<SpanReport> add_slots(std::size_t count) {
    spans_.resize(spans_.size() + count);
    return std::span(spans_).last(count);
  }

  [[nodiscard]] std::chrono::nanoseconds since_start(Clock::time_point time) const {
    return time - start_;
  }

  /// Runs `work` on the thread that ticks, and records a span for it from `start`. Returns its end.
  template <class Work>
  Clock::time_point time(SpanReport::Kind kind, Clock::time_point start, Work work) {
    work();
    const Clock::time_point end = Clock::now();
    spans_.push_back({.kind = kind, .start = since_start(start), .end = since_start(end)});
    return end;
  }

  /// Returns the tick's spans. Spans are recorded with System::number, which `report_indices` maps
  /// to the system's index in the tick's report.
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
