#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// The loopback port that a process listens on. Prometheus does not say which one it was given.
std::optional<int> listening_port(pid_t pid) {
  const std::filesystem::path process = spell("/proc/$0", pid);
  std::set<std::string> open_files;
  for (const auto& file : std::filesystem::directory_iterator(process / "fd")) {
    std::error_code closed;
    open_files.insert(std::filesystem::read_symlink(file, closed));
  }
  for (const std::string& line : lines_of(read_file(process / "net/tcp"))) {
    std::istringstream text(line);
    const Lines columns(std::istream_iterator<std::string>(text), {});
    const std::string& address = columns.at(1);
    const bool listening = columns.at(3) == "0A";
    if (listening && open_files.contains(spell("socket:[$0]", columns.at(9)))) {
      return std::stoi(address.substr(address.find(':') + 1), nullptr, 16);
    }
  }
  return std::nullopt;
}

}  // namespace

TEST_CASE("the metrics count what happened, and promtool finds no fault in them") {
  const Daemon daemon(
      {"--paused", "--workers", "2", "--plugin", "million", "--set", "million.entities=1000"});
  const Observation stream(daemon, "{onSpawned: true}");
  daemon.spawn("{bundle: 'Body'}");
  daemon.refusal<SpawnRequest>("{bundle: 'Dragon'}");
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
  wait_until([&] { return std::ranges::includes(metrics = daemon.metrics(), expected); }, patience);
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
  const Outcome lint =
      run({"sh", "-c", "promtool check metrics < \"$0\"", folder.write("page", daemon.scrape())});
  INFO(lint.output << lint.errors);
  CHECK(lint.exit_code == 0);
}

TEST_CASE("Prometheus scrapes the daemon with the shipped configuration") {
  const Daemon daemon({"--paused"});
  daemon.step(42);

  const Folder folder;
  const std::string target = "orrery:7461";
  std::string config = read_file(SOURCE_DIR "/docker/prometheus.yml");
  REQUIRE_THAT(config, Contains(target));
  config.replace(config.find(target), target.size(), daemon.address("metrics"));
  const client::Process prometheus(
      {"prometheus", "--config.file=" + folder.write("prometheus.yml", config),
       "--storage.tsdb.path=" + folder.path("data"), "--web.listen-address=127.0.0.1:0"});
  std::string answer;
  const bool scraped = wait_until(
      [&] {
        const std::optional<int> port = listening_port(prometheus.pid());
        if (!port) return false;
        answer =
            fetch(spell("http://127.0.0.1:$0/api/v1/query?query=orrery_ticks_total", *port)).output;
        return answer.find(R"("value")") != std::string::npos;
      },
      patience);
  INFO(prometheus.errors());
  REQUIRE(scraped);
  CHECK_THAT(answer, Contains(R"("job":"orrery")") && Contains(R"(,"42"])"));
}

}  // namespace orrery::e2e
