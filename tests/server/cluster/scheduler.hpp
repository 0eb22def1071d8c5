#pragma once

#include <fmt/core.h>

#include <deque>
#include <functional>
#include <map>
#include <orrery/random.hpp>

#include "base/clock.hpp"

namespace orrery::server {

using namespace std::chrono_literals;

/// The time and the random numbers of one simulation. Events run in the order of their times.
class Scheduler {
 public:
  using Event = std::function<void()>;

  explicit Scheduler(std::uint64_t seed) : random(seed) {}

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Duration up_to(Duration most) { return most * random.below(1024) / 1024; }
  /// Most delays are short, and a few are a hundred times as long.
  [[nodiscard]] Duration delay(Duration usual) {
    return up_to(random.chance(0.02F) ? 100 * usual : usual);
  }

  void at(Time time, Event event) { events_.emplace(time, std::move(event)); }
  void after(Duration delay, Event event) { at(now_ + delay, std::move(event)); }

  void run_for(Duration duration) {
    const Time end = now_ + duration;
    while (!events_.empty() && events_.begin()->first <= end) {
      const auto next = events_.extract(events_.begin());
      now_ = next.key();
      in_event_ = true;
      next.mapped()();
      in_event_ = false;
      if (failed_) throw std::logic_error(trace_);
    }
    now_ = end;
  }

  /// Throws the trace. Within an event it waits for its end, since the code under test would catch.
  void fail(const std::string& why) {
    note("FAILED: " + why);
    failed_ = true;
    if (!in_event_) throw std::logic_error(trace_);
  }

  /// Adds a line to the trace, which a failure prints.
  void note(const std::string& what) {
    trace_ += fmt::format("{:.4f} {}\n", (now_ - Time()) / 1.0s, what);
  }

  Random random;

 private:
  Time now_;
  std::multimap<Time, Event> events_;
  std::string trace_;
  bool in_event_ = false;
  bool failed_ = false;
};

/// Runs tasks in order, each after a random delay: a thread, or one direction of a connection.
class TaskQueue {
 public:
  /// No task runs before `held_until`, which may change. Both references must outlive this.
  TaskQueue(Scheduler& scheduler, Duration usual_delay, const Time& held_until)
      : scheduler_(scheduler), usual_delay_(usual_delay), held_until_(held_until) {}

  void post(Scheduler::Event task) {
    tasks_.push_back(std::move(task));
    schedule();
  }
  void clear() { tasks_.clear(); }
  [[nodiscard]] bool empty() const { return tasks_.empty(); }

 private:
  void schedule() {
    if (tasks_.empty() || std::exchange(scheduled_, true)) return;
    const Time earliest = std::max(scheduler_.now(), held_until_);
    scheduler_.at(earliest + scheduler_.delay(usual_delay_), [this] { run_next(); });
  }

  void run_next() {
    if (!tasks_.empty() && held_until_ <= scheduler_.now()) {
      const Scheduler::Event task = std::move(tasks_.front());
      tasks_.pop_front();
      task();
    }
    scheduled_ = false;
    schedule();
  }

  Scheduler& scheduler_;
  const Duration usual_delay_;
  const Time& held_until_;
  std::deque<Scheduler::Event> tasks_;
  bool scheduled_ = false;
};

}  // namespace orrery::server
