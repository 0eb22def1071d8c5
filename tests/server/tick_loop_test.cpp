#include "node/tick_loop.hpp"

#include "../catch.hpp"

namespace orrery::server {
namespace {

using namespace std::chrono_literals;

/// A loop at 60 Hz on a clock that moves only when a tick, a call or the test moves it.
struct FakeTimeLoop {
  Time now;
  Duration tick_cost{};
  int ticks = 0;
  int calls = 0;
  bool flooded = false;
  Inbox inbox;
  Metrics metrics;
  TickLoop loop{60, [this] { return now; }, inbox, metrics,
                [this] {
                  ++ticks;
                  now += tick_cost;
                  return Status();
                }};

  void run_for(Duration span) {
    for (const Time end = now + span; now < end;) {
      const Time wake = std::min(loop.turn().value_or(end), end);
      if (!flooded) now = std::max(now, wake);
    }
  }

  /// A call that queues its successor, so that the inbox is never empty.
  void flood(Duration cost) {
    flooded = true;
    inbox.push([=, this] {
      ++calls;
      now += cost;
      flood(cost);
    });
  }
};

TEST_CASE("days of 60 Hz neither drift nor double a tick") {
  Pacer pacer(60, Time());
  std::uint64_t slots = 0;
  std::uint64_t faults = 0;
  // A minute of each day is ticked, and the rest is dropped.
  for (int day = 1; day <= 100; ++day) {
    const Time end(day * 24h);
    slots += pacer.take(end - 1min) + 1;
    for (; pacer.deadline() < end; ++slots) {
      const Time due = pacer.deadline();
      faults += pacer.take(due);
      const auto gap_ns = (pacer.deadline() - due).count();
      faults += std::abs(gap_ns - 16'666'667) <= 2 ? 0 : 1;
    }
    REQUIRE(pacer.deadline() == end);
  }
  CHECK(faults == 0);
  CHECK(slots == 100ULL * 24 * 3600 * 60);
}

TEST_CASE("a rate too slow for a quarter of a second to hold a tick drops only whole periods") {
  Pacer pacer(1, Time());
  CHECK(pacer.take(Time(900ms)) == 0);
  CHECK(pacer.take(Time(3500ms)) == 2);
  CHECK(pacer.deadline() == Time(4s));
}

TEST_CASE_METHOD(FakeTimeLoop, "a short stall is caught up in full") {
  loop.resume();
  run_for(1s);
  now += 200ms;
  run_for(800ms);
  CHECK(ticks == 120);
  CHECK(metrics.ticks_dropped == 0);
}

TEST_CASE_METHOD(FakeTimeLoop, "after a freeze of 30 s a quarter of a second is caught up") {
  loop.resume();
  run_for(1s);
  now += 30s;
  run_for(1ms);
  CHECK(ticks == 60 + 15);
  CHECK(metrics.ticks_dropped == 30 * 60 + 1 - 15);
}

TEST_CASE_METHOD(FakeTimeLoop, "calls are served while every tick overruns") {
  tick_cost = 50ms;
  loop.resume();
  flood(1ms);
  run_for(11s);
  CHECK(ticks == 200);
  CHECK(calls == 5 * ticks);
  CHECK(metrics.tick_overruns == 200);
  CHECK(metrics.ticks_dropped > 400);
}

TEST_CASE_METHOD(FakeTimeLoop, "the rate holds under a flood of calls") {
  tick_cost = 5ms;
  loop.resume();
  flood(100us);
  run_for(10s);
  CHECK(ticks == Approx(600).margin(1));
  CHECK(calls > 69'000);
  CHECK(metrics.ticks_dropped == 0);
}

TEST_CASE_METHOD(FakeTimeLoop, "the rate holds under a flood of calls that each outlast a tick") {
  tick_cost = 5ms;
  const Duration cost = GENERATE(20ms, 100ms, 200ms);
  loop.resume();
  flood(cost);
  run_for(60s);
  CHECK(metrics.ticks_dropped == 0);
  CHECK(ticks == Approx(3600).margin(15));
  CHECK(calls * cost > 40s);
}

TEST_CASE_METHOD(FakeTimeLoop, "a paused loop serves calls, sets no alarm and owes no ticks") {
  inbox.push([this] { ++calls; });
  CHECK_FALSE(loop.turn());
  CHECK(calls == 1);

  now += 1h;
  loop.resume();
  run_for(1s);
  CHECK(ticks == 60);
  CHECK(metrics.ticks_dropped == 0);
}

TEST_CASE_METHOD(FakeTimeLoop, "a step runs back to back, with calls between, until it ends") {
  bool cancelled = false;
  std::optional<std::uint32_t> not_run;
  loop.step({5, [&] { return cancelled; }, [&](std::uint32_t left) { not_run = left; }});
  loop.turn();
  loop.turn();
  int ticks_seen = 0;
  inbox.push([&] { ticks_seen = ticks; });

  std::uint32_t expected = 3;
  SECTION("by running out") { expected = 0; }
  SECTION("by being cancelled") { cancelled = true; }
  SECTION("by a resume") { loop.resume(); }
  while (!not_run || ticks_seen == 0) loop.turn();
  CHECK(ticks_seen == 2);
  CHECK(not_run == expected);
  CHECK(now == Time());
}

TEST_CASE_METHOD(FakeTimeLoop, "the loop tells how long it has been stuck, and idling is not") {
  Duration seen{};
  inbox.push([&] {
    now += 40s;
    seen = loop.busy_for();
  });
  loop.turn();
  CHECK(seen == 40s);
  now += 1h;
  CHECK(loop.busy_for() == 0s);
}

TEST_CASE_METHOD(FakeTimeLoop, "closing the inbox ends a loop that is behind") {
  tick_cost = 1s;
  loop.resume();
  loop.turn();
  inbox.push([this] { inbox.close(); });
  inbox.push([this] { ++calls; });
  loop.run();
  CHECK(calls == 0);
}

}  // namespace
}  // namespace orrery::server
