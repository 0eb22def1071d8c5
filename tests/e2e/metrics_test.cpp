#include <algorithm>

#include "daemon.hpp"

namespace orrery::e2e {

TEST_CASE("the metrics count what happened, and promtool finds no fault in them") {
  const Daemon daemon(
      {"--paused", "--workers", "2", "--plugin", "million", "--set", "million.entities=1000"});
  const Subscription stream(daemon, "{onSpawned: true}");
  daemon.spawn("{bundle: 'Body'}");
  daemon.failure_status<SpawnRequest>("{bundle: 'Dragon'}");
  daemon.step(7);

  const std::map<std::string, double> expected{
      {"orrery_ticks_total", 7},
      {"orrery_ticks_dropped_total", 0},
      {"orrery_tick_duration_seconds_count", 7},
      {R"(orrery_phase_duration_seconds_count{phase="fixed_update"})", 7},
      {R"(orrery_system_duration_seconds_count{system="apply_gravity"})", 7},
      {R"(orrery_rpc_duration_seconds_count{method="Spawn",code="OK"})", 1},
      {R"(orrery_rpc_duration_seconds_count{method="Spawn",code="INVALID_ARGUMENT"})", 1},
      {"orrery_entities", 1001},
      {"orrery_archetypes", static_cast<double>(daemon.status().archetypes())},
      {R"(orrery_streams{method="Observe"})", 1}};
  std::map<std::string, double> metrics;
  wait_until([&] { return std::ranges::includes(metrics = daemon.metrics(), expected); },
             test_timeout);
  for (const auto& sample : expected) {
    CAPTURE(sample.first);
    REQUIRE(metrics.contains(sample.first));
    CHECK(metrics.at(sample.first) == sample.second);
  }
  CHECK(metrics[R"(orrery_worker_busy_seconds_total{worker="0"})"] > 0);
  CHECK(metrics.contains(R"(orrery_worker_busy_seconds_total{worker="1"})"));
  CHECK(metrics.contains("orrery_worker_imbalance_ratio"));
  CHECK(metrics.contains("orrery_tick_overruns_total"));

  const Folder folder;
  const ProcessResult lint =
      run({"sh", "-c", "promtool check metrics < \"$0\"", folder.write("page", daemon.scrape())});
  INFO(lint.output << lint.errors);
  CHECK(lint.exit_code == 0);
}

}  // namespace orrery::e2e
