#include "load/tick_watcher.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <mutex>
#include <numeric>
#include <sstream>

#include "load/stream_reader.hpp"

namespace orrery::load {
namespace {

double imbalance_of(const std::vector<double>& busy) {
  const double total = std::reduce(busy.begin(), busy.end());
  if (total == 0) return 0;
  const auto [min_busy, max_busy] = std::ranges::minmax(busy);
  return (max_busy - min_busy) / (total / static_cast<double>(busy.size()));
}

double megabytes(std::uint64_t bytes) { return static_cast<double>(bytes) / 1e6; }

/// Records the daemon's tick reports, and samples its status once a second.
class TickWatcher final : public Workload {
 public:
  TickWatcher(const Target& target, std::string prefix)
      : prefix_(std::move(prefix)),
        calls_(target.client_for_calls()),
        streams_(target.client_for_streams()) {
    if (sample().status.paused()) {
      throw std::runtime_error("the world is paused, so there is no tick to measure; resume it");
    }
  }

  void start() override {
    reader_.emplace(streams_.call(v1::WatchTicksRequest()),
                    [this](const v1::WatchTicksResponse& response) { record(response); });
    first_ = sample();
  }

  std::string progress() override {
    reader_->check();
    const v1::GetStatusResponse status = sample().status;
    const std::scoped_lock lock(mutex_);
    const std::vector<double> recent(tick_ms_.begin() + shown_, tick_ms_.end());
    shown_ = std::ssize(tick_ms_);
    std::ostringstream text;
    text << std::fixed << std::setprecision(2) << recent.size() << " ticks, median "
         << percentile(recent, 0.5) << " ms, slowest " << percentile(recent, 1) << " ms, "
         << std::lround(megabytes(status.resident_bytes())) << " MB";
    return text.str();
  }

  void stop() override {
    last_ = sample();
    reader_->check();
    reader_.reset();
  }

  void finish(Report& report) override {
    const v1::GetStatusResponse& status = last_.status;
    const auto ticks = static_cast<double>(status.stamp().tick() - first_.status.stamp().tick());
    const double seconds = Seconds(last_.time - first_.time).count();
    // The budget is rounded down to a tenth of a millisecond, which gives 16.6 ms at 60 Hz.
    const double budget_ms = std::floor(10'000 / status.tick_rate()) / 10;

    report.add(prefix_ + "seconds", seconds);
    report.add(prefix_ + "entities", static_cast<double>(status.entities()));
    report.add(prefix_ + "workers", status.workers());
    report.add(prefix_ + "ticks", ticks);
    report.add(prefix_ + "ticks_timed", static_cast<double>(tick_ms_.size()));
    report.add(prefix_ + "tick_rate_hz", ticks / seconds, must_hold_rate(status.tick_rate()));
    report.add(prefix_ + "tick_median_ms", percentile(tick_ms_, 0.5));
    report.add(prefix_ + "tick_p99_ms", percentile(tick_ms_, 0.99),
               {Report::Bound::at_most, budget_ms, true});
    report.add(prefix_ + "tick_max_ms", percentile(tick_ms_, 1));
    report.add(prefix_ + "snapshots", static_cast<double>(snapshot_tick_ms_.size()));
    report.add(prefix_ + "snapshot_tick_max_ms", percentile(snapshot_tick_ms_, 1),
               {snapshot_tick_ms_.empty() ? Report::Bound::none : Report::Bound::at_most,
                2 * budget_ms, true});
    report.add(prefix_ + "imbalance_percent", 100 * imbalance_of(busy_ns_));
    report.add(prefix_ + "memory_start_mb", megabytes(first_.status.resident_bytes()));
    report.add(prefix_ + "memory_end_mb", megabytes(status.resident_bytes()));
    report.add(prefix_ + "memory_peak_mb", megabytes(peak_bytes_));
  }

 private:
  struct Sample {
    v1::GetStatusResponse status;
    Clock::time_point time;
  };

  Sample sample() {
    Sample result{calls_.call(v1::GetStatusRequest()), Clock::now()};
    peak_bytes_ = std::max(peak_bytes_, result.status.resident_bytes());
    return result;
  }

  void record(const v1::WatchTicksResponse& response) {
    const std::scoped_lock lock(mutex_);
    for (const v1::TickReport& tick : response.ticks()) {
      // The pause to copy the world for a snapshot is added to the tick that it delayed.
      tick_ms_.push_back(static_cast<double>(tick.duration_ns() + tick.snapshot_pause_ns()) / 1e6);
      if (tick.snapshot_pause_ns() != 0) snapshot_tick_ms_.push_back(tick_ms_.back());
      busy_ns_.resize(tick.worker_busy_ns_size());
      for (int worker = 0; worker < tick.worker_busy_ns_size(); ++worker) {
        busy_ns_[worker] += static_cast<double>(tick.worker_busy_ns(worker));
      }
    }
  }

  std::string prefix_;
  client::Client calls_;
  client::Client streams_;
  Sample first_;
  Sample last_;
  std::uint64_t peak_bytes_ = 0;

  std::mutex mutex_;
  std::vector<double> tick_ms_;
  std::vector<double> snapshot_tick_ms_;
  std::vector<double> busy_ns_;
  std::ptrdiff_t shown_ = 0;
  std::optional<StreamReader<v1::WatchTicksResponse>> reader_;
};

}  // namespace

std::unique_ptr<Workload> make_tick_watcher(const Target& target, std::string prefix) {
  return std::make_unique<TickWatcher>(target, std::move(prefix));
}

}  // namespace orrery::load
