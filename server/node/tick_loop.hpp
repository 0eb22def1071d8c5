#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>

#include "base/metrics.hpp"
#include "base/status.hpp"
#include "node/inbox.hpp"
#include "node/pacer.hpp"

namespace orrery::server {

/// Shares the tick thread between ticks and calls. Calls get the time until the next tick is due,
/// and at least a quarter of a period after each tick, so neither starves the other. A call that
/// runs past that is paid for from the quarters that follow, until the ticks have caught up.
///
/// Only the tick thread may use it, except for `busy_for` and `paused`.
class TickLoop {
 public:
  /// A run of ticks on a paused world.
  struct Step {
    std::uint32_t ticks = 1;
    std::function<bool()> cancelled;
    /// Receives the number of ticks not run, which is 0 unless cancelled or the world resumed.
    std::function<void(std::uint32_t)> done;
    /// Is called in place of `done` if a tick cannot run.
    std::function<void(const Status&)> failed;
  };

  /// Starts paused. A tick that returns an error pauses the loop, and fails the steps that wait.
  TickLoop(double rate, Clock clock, Inbox& inbox, Metrics& metrics, std::function<Status()> tick);

  /// Returns when the inbox is closed. `on_idle` is called each time before it sleeps.
  void run(const std::function<void()>& on_idle = [] {});
  /// Serves calls, then runs a tick if one is due. Returns when the next is due, if any is.
  std::optional<Time> turn();

  void pause();
  void resume();
  /// While it follows, the loop only serves calls, since a leader's records bring the ticks.
  void set_following(bool following);
  void set_rate(double rate);
  void fail_steps(const Status& why);
  [[nodiscard]] bool paused() const { return paused_; }
  /// Steps run one after another. The world must be paused.
  void step(Step step);
  [[nodiscard]] std::size_t pending_steps() const { return steps_.size(); }

  /// How long the tick or call in progress has taken. May be called from any thread.
  [[nodiscard]] Duration busy_for() const;

 private:
  [[nodiscard]] std::optional<Time> next_tick() const;
  void serve_calls();
  void run_step_tick();
  /// Returns whether the tick ran.
  bool run_tick();
  Duration timed(const std::function<void()>& work);

  Clock clock_;
  Inbox& inbox_;
  Metrics& metrics_;
  std::function<Status()> tick_;
  Pacer pacer_;
  std::atomic<bool> paused_ = true;
  bool following_ = false;
  std::deque<Step> steps_;
  Time last_tick_end_;
  Duration last_tick_cost_{};
  Duration calls_debt_{};
  /// `Time::max()` while idle.
  std::atomic<Time> busy_since_{Time::max()};
};

}  // namespace orrery::server
