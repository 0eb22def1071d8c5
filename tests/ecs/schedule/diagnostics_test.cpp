#include <chrono>
#include <latch>

#include "sim.hpp"

namespace orrery::test {
namespace {

using namespace std::chrono_literals;

LoggingDiagnostics::Sink sink_into(Lines& lines) {
  return [&lines](std::string_view line) { lines.emplace_back(line); };
}

void stay_busy_for(std::chrono::nanoseconds time) {
  const auto until = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < until) {
  }
}

}  // namespace

TEST_CASE("a tick's report times each system that ran, in schedule order") {
  Sim sim(2);
  sim.app.system("second").run([](const Score&) { stay_busy_for(1ms); });
  sim.app.system("first").run([](Score&) { stay_busy_for(2ms); });
  sim.app.system("throttled").every_ticks(9).run([] {});
  sim.tick();
  const TickReport& report = sim.app.tick();
  CHECK(report.tick == 2);
  REQUIRE(report.systems.size() == 2);
  const SystemReport& first = report.systems[0];
  const SystemReport& second = report.systems[1];
  CHECK(first.name == "first");
  CHECK(first.phase == Phase::update);
  CHECK(first.busy >= 2ms);
  CHECK(first.busy <= first.end - first.start);
  CHECK(first.start >= 0ns);
  CHECK(first.end <= second.start);
  CHECK(second.busy >= 1ms);
  CHECK(second.end <= report.duration);
  REQUIRE(report.worker_busy.size() == 2);
  CHECK(report.worker_busy[0] + report.worker_busy[1] == first.busy + second.busy);
}

TEST_CASE("a tick's spans add up to the busy time of each system and each worker") {
  Sim sim(2);
  sim.app.system("throttled").every_ticks(9).run([] {});
  // Work that has not been measured yet always wakes a helper.
  std::latch both_workers(2);
  sim.app.system("one").run([&](Score&) { both_workers.arrive_and_wait(); });
  sim.app.system("other").run([&](Totals&) { both_workers.arrive_and_wait(); });
  const TickReport& report = sim.app.tick();
  std::vector<std::chrono::nanoseconds> of_systems(2);
  std::vector<std::chrono::nanoseconds> of_workers(2);
  for (const SpanReport& span : report.spans) {
    CHECK(span.end <= report.duration);
    if (span.kind != SpanReport::Kind::jobs) continue;
    of_systems.at(span.system) += span.end - span.start;
    of_workers.at(span.worker) += span.end - span.start;
  }
  CHECK(of_systems == std::vector{report.systems[0].busy, report.systems[1].busy});
  CHECK(std::ranges::equal(of_workers, report.worker_busy));
}

TEST_CASE("imbalance is the spread of busy times over their mean") {
  using Times = std::vector<std::chrono::nanoseconds>;
  CHECK(imbalance(Times{3ms, 4ms, 5ms}) == Approx(0.5));
  CHECK(imbalance(Times{3ms}) == 0);
  CHECK(imbalance(Times{0ms, 0ms}) == 0);
  CHECK(imbalance({}) == 0);
}

TEST_CASE("the log has one line in an interval for each failing system or observer") {
  Lines lines;
  LoggingDiagnostics log({.failures = sink_into(lines), .failure_interval = 1h});
  for (int i = 0; i < 100; ++i) {
    log.on_failure({Failure::Source::system, "move", "two\nlines"});
    log.on_failure({Failure::Source::system, "aim", "missed"});
    log.on_failure({Failure::Source::observer, "move", "late"});
  }
  REQUIRE(lines.size() == 3);
  CHECK_THAT(lines[0],
             Contains("system") && Contains("move") && Contains("lines") && !Contains("\n"));
  CHECK_THAT(lines[2], Contains("observer") && Contains("late"));
}

TEST_CASE("the log says how many failures it left out") {
  Lines lines;
  LoggingDiagnostics log({.failures = sink_into(lines), .failure_interval = 20ms});
  int failures = 0;
  for (; lines.size() < 2; ++failures) log.on_failure({Failure::Source::system, "move", "stuck"});
  if (failures > 2) CHECK_THAT(lines[1], Contains(std::to_string(failures - 2)));
}

TEST_CASE("the log has timings as often as asked, and null diagnostics are silent") {
  Lines lines;
  App app({.workers = 1});
  app.set_diagnostics(std::make_shared<LoggingDiagnostics>(LoggingDiagnostics::Options{
      .failures = sink_into(lines), .timings = sink_into(lines), .timings_every_ticks = 5}));
  app.system("move").run([](const Tick& now) {
    if (now.number > 10) throw std::runtime_error("stuck");
  });
  for (int i = 0; i < 10; ++i) app.tick();
  app.set_diagnostics(nullptr);
  for (int i = 0; i < 10; ++i) app.tick();
  REQUIRE(lines.size() == 2);
  CHECK_THAT(lines[0], Contains("move"));
  CHECK(app.schedule()[0].failures == 10);
}

}  // namespace orrery::test
