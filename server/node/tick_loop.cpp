#include "node/tick_loop.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

TickLoop::TickLoop(double rate, Clock clock, Inbox& inbox, Metrics& metrics,
                   std::function<Status()> tick)
    : clock_(std::move(clock)),
      inbox_(inbox),
      metrics_(metrics),
      tick_(std::move(tick)),
      pacer_(rate, clock_()),
      last_tick_end_(clock_()) {
  metrics_.paused = true;
  set_rate(rate);
}

void TickLoop::run(const std::function<void()>& on_idle) {
  while (!inbox_.closed()) {
    const std::optional<Time> due = turn();
    if (due && *due <= clock_()) continue;
    on_idle();
    inbox_.wait(due);
  }
  steps_.clear();
}

std::optional<Time> TickLoop::turn() {
  serve_calls();
  if (!steps_.empty()) {
    run_step_tick();
  } else if (!paused_ && !following_ && clock_() >= pacer_.deadline()) {
    metrics_.ticks_dropped += pacer_.take(clock_());
    run_tick();
  }
  return next_tick();
}

void TickLoop::pause() { metrics_.paused = paused_ = true; }

void TickLoop::resume() {
  if (!paused_) return;
  metrics_.paused = paused_ = false;
  pacer_.restart(clock_());
  for (const Step& step : std::exchange(steps_, {})) step.done(step.ticks);
}

void TickLoop::set_following(bool following) {
  following_ = following;
  pacer_.restart(clock_());
}

void TickLoop::set_rate(double rate) {
  pacer_ = Pacer(rate, clock_());
  const std::chrono::duration<double> shown(metrics_.tick_period.seconds());
  metrics_.tick_period.add(pacer_.period() - std::chrono::round<Duration>(shown));
}

void TickLoop::fail_steps(const Status& why) {
  for (const Step& step : std::exchange(steps_, {})) step.failed(why);
}

void TickLoop::step(Step step) { steps_.push_back(std::move(step)); }

Duration TickLoop::busy_for() const {
  const Time since = busy_since_;
  return since == Time::max() ? Duration::zero() : clock_() - since;
}

std::optional<Time> TickLoop::next_tick() const {
  if (!steps_.empty()) return last_tick_end_;
  if (paused_ || following_) return std::nullopt;
  return pacer_.deadline();
}

void TickLoop::serve_calls() {
  const Duration share = pacer_.period() / 4;
  if (const auto due = next_tick(); due && clock_() >= *due && calls_debt_ >= share) {
    calls_debt_ -= share;
    return;
  }
  const Time share_end = last_tick_end_ + share - std::min(calls_debt_, share);
  calls_debt_ = {};
  while (const Inbox::Job job = inbox_.pop()) {
    const Duration cost = timed(job);
    metrics_.call_time.add(cost);
    const std::optional<Time> due = next_tick();
    if (!due || clock_() < std::max(*due, share_end)) continue;
    // Calls run up debt only if ticks are short enough for the loop to catch up.
    if (steps_.empty() && last_tick_cost_ < pacer_.period() - share) {
      calls_debt_ = std::min({clock_() - std::max(*due, share_end), cost, Pacer::max_catch_up});
    }
    return;
  }
}

void TickLoop::run_step_tick() {
  Step& step = steps_.front();
  if (!step.cancelled()) {
    if (!run_tick() || --step.ticks > 0) return;
  }
  step.done(step.ticks);
  steps_.pop_front();
}

bool TickLoop::run_tick() {
  Status status;
  const Duration duration = timed([&] { status = tick_(); });
  if (!status.ok()) {
    pause();
    fail_steps(status);
    return false;
  }
  last_tick_end_ = clock_();
  last_tick_cost_ = duration;
  if (duration > pacer_.period()) calls_debt_ = {};
  metrics_.tick_duration.observe(duration);
  if (duration > pacer_.period()) ++metrics_.tick_overruns;
  return true;
}

Duration TickLoop::timed(const std::function<void()>& work) {
  const Time start = clock_();
  busy_since_ = start;
  work();
  busy_since_ = Time::max();
  return clock_() - start;
}

}  // namespace orrery::server
