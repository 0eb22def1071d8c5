#pragma once

#include <orrery/v1/control.pb.h>

#include "base/limits.hpp"
#include "grpc/message_codec.hpp"
#include "views/stream_set.hpp"
#include "views/tick_feed.hpp"

namespace orrery::server {

/// Sends the timings of the ticks from now on.
class TickSource final : public StreamSource {
 public:
  explicit TickSource(TickFeed& feed)
      : feed_(feed), lease_(feed.watch()), tick_(feed.latest_tick()) {}

  std::optional<std::string> next() override {
    v1::WatchTicksResponse response;
    if (std::exchange(first_, false)) return response.SerializeAsString();
    for (std::size_t bytes = 0; bytes < mebibyte;) {
      const std::shared_ptr<const TickTimings> timings = feed_.after(tick_);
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
  static void encode(const TickTimings& timings, v1::TickReport& out) {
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
  Lease lease_;
  std::uint64_t tick_;
  bool first_ = true;
};

}  // namespace orrery::server
