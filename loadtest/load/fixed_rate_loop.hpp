#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <stop_token>

#include "load/target.hpp"

namespace orrery::load {

/// Calls a function at a fixed rate, on its own thread. Each call is told when it was due. Latency
/// that is measured from that time includes the wait behind a slow call, which avoids coordinated
/// omission.
class FixedRateLoop {
 public:
  using Callback = std::function<void(std::uint64_t iteration, Clock::time_point due)>;

  FixedRateLoop(Seconds interval, Callback callback)
      : running_(std::async(std::launch::async, [this, interval, callback = std::move(callback)] {
          const Clock::time_point origin = Clock::now();
          for (std::uint64_t iteration = 0;; ++iteration) {
            const auto due = origin + std::chrono::round<Clock::duration>(iteration * interval);
            if (wait_or_stop(due)) return Seconds(Clock::now() - origin);
            callback(iteration, due);
          }
        })) {}
  ~FixedRateLoop() { stopping_.request_stop(); }

  /// Rethrows the callback's exception, if it has thrown one.
  void check() const {
    if (running_.wait_for(Seconds(0)) == std::future_status::ready) running_.get();
  }

  /// Stops the loop, and returns how long it ran.
  Seconds stop() {
    stopping_.request_stop();
    return running_.get();
  }

 private:
  /// Sleeps until `time`, and returns true if the loop was asked to stop.
  bool wait_or_stop(Clock::time_point time) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stopping_.get_token(), time,
                                             [] { return false; });
    return stopping_.stop_requested();
  }

  std::stop_source stopping_;
  // This member is last, so that its thread is joined before the other members are destroyed.
  std::shared_future<Seconds> running_;
};

}  // namespace orrery::load
