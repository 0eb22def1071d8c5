#include "node/tracer.hpp"

#include <algorithm>
#include <cmath>

namespace orrery::server {

Tracer::Tracer(double tick_rate)
    : window_ticks_(static_cast<std::uint64_t>(std::ceil(10 * tick_rate))) {}

void Tracer::on_tick(const TickReport& report, const TracedTick::Marks& marks) {
  latest_.tick = report.tick;
  latest_.marks = marks;
  latest_.workers = report.worker_busy.size();
  latest_.spans.assign(report.spans.begin(), report.spans.end());
  latest_.systems.resize(report.systems.size());
  for (std::size_t i = 0; i < report.systems.size(); ++i) {
    latest_.systems[i].name = report.systems[i].name;
    latest_.systems[i].phase = report.systems[i].phase;
  }

  const std::uint64_t window = report.tick / window_ticks_;
  TracedTick& slowest = slowest_.at(window % slowest_.size());
  if (slowest.tick / window_ticks_ != window || marks.captured > slowest.marks.captured) {
    slowest = latest_;
  }
}

std::vector<TracedTick> Tracer::ticks() const {
  if (latest_.tick == 0) return {};
  std::vector<TracedTick> ticks{latest_};
  std::ranges::copy_if(slowest_, std::back_inserter(ticks), &TracedTick::tick);
  std::ranges::sort(ticks.begin() + 1, ticks.end(), std::greater(),
                    [](const TracedTick& tick) { return tick.marks.captured; });
  return ticks;
}

}  // namespace orrery::server
