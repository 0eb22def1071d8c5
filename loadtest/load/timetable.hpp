#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <stop_token>

#include "load/target.hpp"

namespace orrery::load {

/// Takes turns at fixed times, on a thread of its own. A turn is told when it was due, so that
/// latency counted from then also shows a stall in the turns that it held back.
class Timetable {
 public:
  using Turn = std::function<void(std::uint64_t number, Clock::time_point due)>;

  Timetable(Seconds spacing, Turn turn)
      : running_(std::async(std::launch::async, [this, spacing, turn = std::move(turn)] {
          const Clock::time_point origin = Clock::now();
          for (std::uint64_t number = 0;; ++number) {
            const auto due = origin + std::chrono::round<Clock::duration>(number * spacing);
            if (stopped_before(due)) return Seconds(Clock::now() - origin);
            turn(number, due);
          }
        })) {}
  ~Timetable() { stopping_.request_stop(); }

  /// Throws what a turn threw, if one has.
  void check() const {
    if (running_.wait_for(Seconds(0)) == std::future_status::ready) running_.get();
  }

  /// Returns how long it ran.
  Seconds stop() {
    stopping_.request_stop();
    return running_.get();
  }

 private:
  bool stopped_before(Clock::time_point time) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stopping_.get_token(), time,
                                             [] { return false; });
    return stopping_.stop_requested();
  }

  std::stop_source stopping_;
  // Last, so that its destructor joins the thread while all that the thread uses still exists.
  std::shared_future<Seconds> running_;
};

}  // namespace orrery::load
