#include <algorithm>
#include <stdexcept>

#include "bench/simulation.hpp"
#include "bench/speed/rows.hpp"
#include "bench/table.hpp"
#include "bench/through_daemon.hpp"
#include "bench/yardstick/yardstick.hpp"

namespace orrery::bench {
namespace {

std::string about(Workload workload) {
  return count_text(workload.entities) + " entities, " + workers_text(workload.workers);
}

/// In turns of a quarter of the usual length, since a noisy spell can be short.
std::vector<Timings> time_in_turns(const std::vector<Contender*>& contenders, unsigned rounds,
                                   unsigned ticks) {
  std::vector<Timings> timings(contenders.size());
  for (unsigned turn = 0; turn < 4 * rounds; ++turn) {
    std::optional<Totals> expected;
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const Totals totals = contenders[i]->run((ticks + 3) / 4, timings[i]);
      if (totals != expected.value_or(totals)) {
        throw std::runtime_error("the daemon's totals differ from the yardstick's");
      }
      expected = totals;
    }
  }
  return timings;
}

void score_paced(DaemonContender& daemon, Workload workload, const Timings& unpaced,
                 const Options& options, Scoreboard& board) {
  Timings paced;
  const double cpu_before = daemon.cpu_seconds();
  daemon.run_paced(std::chrono::milliseconds(25 * options.ticks), paced);
  const auto ticks = static_cast<double>(paced.ticks());
  const double cpu_ms = 1000 * (daemon.cpu_seconds() - cpu_before) / ticks;
  board.add_ratio("Tick at 60 Hz, " + about(workload), paced.median_ms(), unpaced.median_ms(), "ms",
                  "back to back", std::nullopt);
  board.add_ratio("The daemon's CPU time for such a tick", cpu_ms, paced.busy_ms() / ticks, "ms",
                  "in systems", std::nullopt);
}

void score_million(Workload workload, const Options& options, Scoreboard& board) {
  const auto limit = make_yardstick(limit_layout, workload);
  DaemonContender daemon(workload);
  DaemonContender reading(workload, {"--plugin", program_folder() / "../lib/changes.so"});
  const auto timings =
      time_in_turns({limit.get(), &daemon, &reading}, options.rounds, options.ticks);
  if (reading.count("Moved", "entities") != workload.entities) {
    throw std::runtime_error("the reader of changes has missed some");
  }
  const Timings& plain = timings[1];
  board.add_ratio("Tick, " + about(workload), plain.median_ms(), timings[0].median_ms(), "ms",
                  "limit", 1.2);
  board.add_ratio("With a changed reader, " + workers_text(workload.workers),
                  timings[2].median_ms(), plain.median_ms(), "ms", "without", 1.5);
  if (workload.workers == 1) return;
  board.add({.work = "Imbalance over " + std::to_string(plain.ticks()) + " such ticks",
             .result = plain.imbalance_percent(),
             .unit = "%",
             .limit = 5});
  score_paced(daemon, workload, plain, options, board);
}

void score_memory(const DaemonContender& daemon, std::uint32_t entities, Scoreboard& board) {
  // All have Transform, Velocity and Mass; 24% Health, 10% Sprite and 4% AI, of 8 bytes each.
  const double field_bytes = (40 + 24 + 4 + 0.38 * 8) * entities;
  board.add_ratio("The daemon's memory, " + count_text(entities) + " entities",
                  static_cast<double>(daemon.resident_bytes()) / 1e6,
                  (1.3 * field_bytes + 24.0 * entities) / 1e6, "MB", "1.3 x fields + 24 B each", 1);
}

}  // namespace

void score_ticks(const Options& options, Scoreboard& board) {
  if (std::ranges::max(options.workers) == 1) {
    board.note("Imbalance and the tick at 60 Hz are skipped: they need more than 1 worker.");
  }
  for (const unsigned workers : options.workers) {
    score_million({options.entities, workers}, options, board);
  }
  for (const unsigned workers : options.workers) {
    const Workload workload{std::min(10 * options.entities, 50'000'000U), workers};
    const auto limit = make_yardstick(limit_layout, workload);
    DaemonContender daemon(workload);
    const auto timings =
        time_in_turns({limit.get(), &daemon}, options.rounds, (options.ticks + 4) / 5);
    board.add_ratio("Tick, " + about(workload), timings[1].median_ms(), timings[0].median_ms(),
                    "ms", "limit", 1.2);
    if (workers == options.workers.back()) score_memory(daemon, workload.entities, board);
  }
}

}  // namespace orrery::bench
