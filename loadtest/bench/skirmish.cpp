#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "bench/benchmarks.hpp"
#include "bench/simulation.hpp"
#include "bench/table.hpp"
#include "skirmish/state.hpp"

namespace orrery::bench {
namespace {

/// Runs skirmish at one size, and keeps its tick times at 60 Hz and back to back.
struct Battle {
  Battle(std::uint32_t size, unsigned workers)
      : units(size), simulation("skirmish", {{"units", std::to_string(size)}}, workers) {}

  [[nodiscard]] std::string deaths() {
    const auto& score = simulation.app().world().resource<skirmish::Score>();
    return std::to_string(score.red + score.blue);
  }

  void run_paced(unsigned ticks) {
    const Clock::time_point origin = Clock::now();
    for (unsigned tick = 1; tick <= ticks; ++tick) {
      std::this_thread::sleep_until(origin + std::chrono::duration<double>(tick / 60.0));
      simulation.run(1, paced);
    }
  }

  std::uint32_t units;
  Simulation simulation;
  Timings paced;
  /// A small battle stays in the cache from one tick to the next only when ticks run back to back.
  Timings back_to_back;
};

double heap_kb() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e3;
}

double resident_kb() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize() / 1e3;
}

}  // namespace

void compare_battles(const Options& options) {
  Table table({"ticks", "units", "workers", "median ms", "p99 ms", "imbalance %", "deaths"});
  for (const unsigned workers : options.workers) {
    Battle small(options.units / 10, workers);
    Battle large(options.units, workers);
    // The opening ticks are not timed, because every unit is picking a target and none has died.
    for (Battle* battle : {&small, &large}) battle->simulation.run(3 * options.ticks);
    for (unsigned round = 0; round < options.rounds; ++round) {
      for (Battle* battle : {&small, &large}) {
        battle->simulation.run(options.ticks, battle->back_to_back);
        battle->run_paced((options.ticks + 1) / 2);
      }
    }

    for (const auto& [pace, timings_of] : {std::pair("at 60 Hz", &Battle::paced),
                                           std::pair("back to back", &Battle::back_to_back)}) {
      for (Battle* battle : {&small, &large}) {
        const Timings& timings = battle->*timings_of;
        table.add({pace, std::to_string(battle->units), std::to_string(workers),
                   format_decimal(timings.median_ms()), format_decimal(timings.p99_ms()),
                   format_decimal(timings.imbalance_percent(), 1), battle->deaths()});
      }
      table.at_most(15,
                    pace + (", workers " + std::to_string(workers)) + ", the larger / the smaller",
                    (large.*timings_of).median_ms() / (small.*timings_of).median_ms());
    }
    table.at_most(16.6, "at 60 Hz, workers " + std::to_string(workers) + ", the larger's p99 ms",
                  large.paced.p99_ms());
  }
  table.print("skirmish");
}

void measure_battle_memory(const Options& options) {
  // The heap and the chunks are counted exactly. Resident memory also holds what earlier benchmarks
  // have freed, in which a leak could hide.
  Table table({"tick", "deaths", "heap kB", "chunks kB", "resident kB", "relations",
               "sparse components", "epochs"});
  const double heap_before_kb = heap_kb();
  Battle battle(options.units / 100, options.workers.back());
  const World& world = battle.simulation.app().world();
  std::vector<double> used_kb;
  for (int tenth = 0; tenth < 10; ++tenth) {
    battle.simulation.run(10 * options.rounds * options.ticks);
    const WorldStats stats = world.stats();
    const double own_heap_kb = heap_kb() - heap_before_kb;
    const double chunks_kb = static_cast<double>(stats.chunk_memory_bytes) / 1e3;
    used_kb.push_back(own_heap_kb + chunks_kb);
    table.add({std::to_string(world.tick().number), battle.deaths(), format_decimal(own_heap_kb, 0),
               format_decimal(chunks_kb, 0), format_decimal(resident_kb(), 0),
               std::to_string(stats.relations), std::to_string(stats.sparse_components),
               std::to_string(stats.reclamation_epochs)});
  }
  table.at_most(1.1, "heap and chunks, at the end / a fifth of the way",
                used_kb.back() / used_kb[1]);
  table.print("memory: a battle of " + std::to_string(battle.units) + " units");
}

}  // namespace orrery::bench
