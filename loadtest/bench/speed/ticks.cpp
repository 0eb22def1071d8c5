#include <algorithm>
#include <stdexcept>

#include "bench/daemon_runner.hpp"
#include "bench/simulation.hpp"
#include "bench/speed/groups.hpp"
#include "bench/table.hpp"
#include "bench/yardstick/yardstick.hpp"

namespace orrery::bench {
namespace {

std::string describe(ScenarioConfig config) {
  return format_count(config.entities) + " entities, " + format_workers(config.workers);
}

/// Interleaves the runners in rounds of a quarter of the usual length, so that even a short burst
/// of noise affects all of them.
std::vector<Timings> time_interleaved(const std::vector<ScenarioRunner*>& runners, unsigned rounds,
                                      unsigned ticks) {
  std::vector<Timings> timings(runners.size());
  for (unsigned round = 0; round < 4 * rounds; ++round) {
    std::optional<Totals> expected;
    for (std::size_t i = 0; i < runners.size(); ++i) {
      const Totals totals = runners[i]->run((ticks + 3) / 4, timings[i]);
      if (totals != expected.value_or(totals)) {
        throw std::runtime_error("the daemon's totals differ from the yardstick's");
      }
      expected = totals;
    }
  }
  return timings;
}

void measure_paced(DaemonRunner& daemon, ScenarioConfig config, const Timings& unpaced,
                   const Options& options, ResultTable& results) {
  Timings paced;
  const double cpu_before = daemon.cpu_seconds();
  daemon.run_paced(std::chrono::milliseconds(25 * options.ticks), paced);
  const auto ticks = static_cast<double>(paced.ticks());
  const double cpu_ms = 1000 * (daemon.cpu_seconds() - cpu_before) / ticks;
  results.add_ratio("Tick at 60 Hz, " + describe(config), paced.median_ms(), unpaced.median_ms(),
                    "ms", "back to back", std::nullopt);
  results.add_ratio("The daemon's CPU time for such a tick", cpu_ms, paced.busy_ms() / ticks, "ms",
                    "in systems", std::nullopt);
}

void measure_million(ScenarioConfig config, const Options& options, ResultTable& results) {
  const auto limit = make_yardstick(limit_layout, config);
  DaemonRunner daemon(config);
  DaemonRunner with_reader(config, {"--plugin", program_folder() / "../lib/changes.so"});
  const auto timings =
      time_interleaved({limit.get(), &daemon, &with_reader}, options.rounds, options.ticks);
  if (with_reader.read_counter("Moved", "entities") != config.entities) {
    throw std::runtime_error("the reader of changes has missed some");
  }
  const Timings& plain = timings[1];
  results.add_ratio("Tick, " + describe(config), plain.median_ms(), timings[0].median_ms(), "ms",
                    "limit", 1.2);
  results.add_ratio("With a changed reader, " + format_workers(config.workers),
                    timings[2].median_ms(), plain.median_ms(), "ms", "without", 1.5);
  if (config.workers == 1) return;
  results.add({.work = "Imbalance over " + std::to_string(plain.ticks()) + " such ticks",
               .result = plain.imbalance_percent(),
               .unit = "%",
               .limit = 5});
  measure_paced(daemon, config, plain, options, results);
}

void measure_memory(const DaemonRunner& daemon, std::uint32_t entities, ResultTable& results) {
  // Every entity has Transform, Velocity and Mass. 24% have Health, 10% Sprite and 4% AI, which
  // take 8 bytes each.
  const double field_bytes = (40 + 24 + 4 + 0.38 * 8) * entities;
  results.add_ratio("The daemon's memory, " + format_count(entities) + " entities",
                    static_cast<double>(daemon.resident_bytes()) / 1e6,
                    (1.3 * field_bytes + 24.0 * entities) / 1e6, "MB", "1.3 x fields + 24 B each",
                    1);
}

}  // namespace

void measure_ticks(const Options& options, ResultTable& results) {
  if (std::ranges::max(options.workers) == 1) {
    results.note("Imbalance and the tick at 60 Hz are skipped: they need more than 1 worker.");
  }
  for (const unsigned workers : options.workers) {
    measure_million({options.entities, workers}, options, results);
  }
  for (const unsigned workers : options.workers) {
    const ScenarioConfig config{std::min(10 * options.entities, 50'000'000U), workers};
    const auto limit = make_yardstick(limit_layout, config);
    DaemonRunner daemon(config);
    const auto timings =
        time_interleaved({limit.get(), &daemon}, options.rounds, (options.ticks + 4) / 5);
    results.add_ratio("Tick, " + describe(config), timings[1].median_ms(), timings[0].median_ms(),
                      "ms", "limit", workers == 1 ? 1.2 : 1.15);
    if (workers == options.workers.back()) measure_memory(daemon, config.entities, results);
  }
}

}  // namespace orrery::bench
