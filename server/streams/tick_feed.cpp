#include "streams/tick_feed.hpp"

#include <orrery/v1/control.pb.h>

#include <algorithm>
#include <utility>

#include "config/limits.hpp"
#include "wire/message.hpp"

namespace orrery::server {

class TickFeed::Watcher final : public Source {
 public:
  Watcher(TickFeed& feed, std::uint64_t tick) : feed_(feed), tick_(tick) { ++feed_.watchers_; }
  ~Watcher() override { --feed_.watchers_; }

  std::optional<std::string> next() override {
    v1::WatchTicksResponse response;
    if (std::exchange(first_, false)) return response.SerializeAsString();
    for (std::size_t bytes = 0; bytes < mebibyte;) {
      const std::shared_ptr<const Timings> timings = feed_.after(tick_);
      if (!timings) break;
      tick_ = timings->tick;
      v1::TickReport& report = *response.add_ticks();
      encode(*timings, report);
      bytes += report.ByteSizeLong();
    }
    if (response.ticks().empty()) return std::nullopt;
    return encode_response(response, "a tick's report");
  }

 private:
  static void encode(const Timings& timings, v1::TickReport& out) {
    out.set_tick(timings.tick);
    out.set_duration_ns(timings.duration.count());
    out.set_snapshot_pause_ns(timings.snapshot_pause.count());
    out.set_entities(timings.entities);
    for (const auto& [name, phase, busy] : timings.systems) {
      (*out.mutable_system_ns())[name] = busy.count();
      (*out.mutable_phase_ns())[std::string(to_string(phase))] += busy.count();
    }
    for (const auto busy : timings.worker_busy) out.add_worker_busy_ns(busy.count());
    out.set_imbalance(imbalance(timings.worker_busy));
  }

  TickFeed& feed_;
  std::uint64_t tick_;
  bool first_ = true;
};

void TickFeed::publish(const TickReport& report, std::chrono::nanoseconds duration,
                       std::chrono::nanoseconds snapshot_pause, std::uint64_t entities) {
  const auto timings =
      std::make_shared<Timings>(Timings{report.tick, duration, snapshot_pause, entities});
  timings->systems.reserve(report.systems.size());
  for (const SystemReport& system : report.systems) {
    timings->systems.push_back({std::string(system.name), system.phase, system.busy});
  }
  timings->worker_busy.assign(report.worker_busy.begin(), report.worker_busy.end());

  // Fewer ticks are kept of a schedule of many systems, so that memory has one bound.
  constexpr std::size_t max_ticks = 4096;
  constexpr std::size_t max_timings = 65'536;
  const std::size_t kept = std::min(max_ticks, 1 + max_timings / (report.systems.size() + 1));
  const std::lock_guard lock(mutex_);
  ticks_.push_back(timings);
  while (ticks_.size() > kept) ticks_.pop_front();
}

std::shared_ptr<Source> TickFeed::watch() {
  const std::lock_guard lock(mutex_);
  return std::make_shared<Watcher>(*this, ticks_.empty() ? 0 : ticks_.back()->tick);
}

std::shared_ptr<const TickFeed::Timings> TickFeed::after(std::uint64_t tick) {
  const std::lock_guard lock(mutex_);
  const auto next =
      std::ranges::upper_bound(ticks_, tick, {}, [](const auto& timings) { return timings->tick; });
  return next == ticks_.end() ? nullptr : *next;
}

}  // namespace orrery::server
