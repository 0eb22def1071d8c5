#include <array>
#include <optional>
#include <stdexcept>

#include <orrery/query.hpp>

#include "bench/benchmarks.hpp"
#include "bench/simulation.hpp"
#include "bench/table.hpp"
#include "bench/through_daemon.hpp"
#include "bench/yardstick/yardstick.hpp"
#include "million/types.hpp"

namespace orrery::bench {
namespace {

Simulation start_million(Workload workload) {
  return {"million", {{"entities", std::to_string(workload.entities)}}, workload.workers};
}

class InProcess final : public Contender {
 public:
  explicit InProcess(Workload workload) : simulation_(start_million(workload)) {}

  Totals run(unsigned ticks, Timings& timings) override {
    simulation_.run(ticks, timings);
    const auto& totals = simulation_.app().world().resource<million::Totals>();
    return {totals.near_camera, totals.healthy, totals.visible};
  }

 private:
  Simulation simulation_;
};

struct Entrant {
  std::string name;
  std::unique_ptr<Contender> contender;
  Timings timings;
};

std::string to_text(const Totals& totals) {
  return "near_camera " + std::to_string(totals.near_camera) + ", healthy " +
         std::to_string(totals.healthy) + ", visible " + std::to_string(totals.visible);
}

/// All must agree after every round, and with the known totals where there are some.
void take_turns(std::span<Entrant> entrants, const Options& options) {
  for (unsigned round = 1; round <= options.rounds; ++round) {
    const unsigned tick = round * options.ticks;
    std::optional<Totals> expected;
    if (options.entities == 1'000'000 && tick == 200) expected = {65824, 160172, 24257};
    for (Entrant& entrant : entrants) {
      const Totals totals = entrant.contender->run(options.ticks, entrant.timings);
      if (totals != expected.value_or(totals)) {
        throw std::runtime_error(entrant.name + " has " + to_text(totals) + " after tick " +
                                 std::to_string(tick) + ", instead of " + to_text(*expected));
      }
      expected = totals;
    }
  }
}

/// 10,000 inputs a second at 60 Hz, on entities that are far apart in memory.
void steer_some(World& world, std::span<const Entity> entities) {
  Random random(world.tick().number);
  for (int i = 0; i < 167; ++i) {
    const Entity entity = entities[random.below(static_cast<std::uint32_t>(entities.size()))];
    world.emit(million::Steer{entity, random.uniform(-8, 8), random.uniform(-8, 8)});
  }
}

}  // namespace

void compare_million(const Options& options) {
  Table table({"program", "workers", "ticks timed", "median ms", "p99 ms", "imbalance %",
               "speed / structs", "time / limit"});
  for (const unsigned workers : options.workers) {
    const Workload workload{options.entities, workers};
    std::array entrants{Entrant{"structs", make_yardstick(structs_layout, workload)},
                        Entrant{"limit", make_yardstick(limit_layout, workload)},
                        Entrant{"in process", std::make_unique<InProcess>(workload)},
                        Entrant{"daemon", std::make_unique<DaemonContender>(workload)}};
    take_turns(entrants, options);

    const double structs_ms = entrants[0].timings.median_ms();
    const double limit_ms = entrants[1].timings.median_ms();
    for (const auto& [name, contender, timings] : entrants) {
      table.add({name, std::to_string(workers), std::to_string(timings.ticks()),
                 decimal(timings.median_ms()), decimal(timings.p99_ms()),
                 decimal(timings.imbalance_percent(), 1), decimal(structs_ms / timings.median_ms()),
                 decimal(timings.median_ms() / limit_ms)});
    }
    const Timings& daemon = entrants.back().timings;
    const std::string subject = "daemon, workers " + std::to_string(workers);
    table.at_least(3, subject + ", speed / structs", structs_ms / daemon.median_ms());
    if (workers > 1) table.at_most(15, subject + ", imbalance %", daemon.imbalance_percent());
  }
  table.print("million: " + std::to_string(options.entities) + " entities, totals checked");
}

void compare_steering(const Options& options) {
  Table table({"apply_steering", "workers", "median ms", "p99 ms", "time / disabled"});
  for (const unsigned workers : options.workers) {
    // One world serves all three, so that where its memory happens to lie favours none.
    Simulation simulation = start_million({options.entities, workers});
    App& app = simulation.app();
    const std::vector<Entity> entities = app.world().query().entities();
    Timings disabled;
    Timings idle;
    Timings busy;
    for (unsigned round = 0; round < options.rounds; ++round) {
      app.set_enabled("apply_steering", false);
      simulation.run(options.ticks, disabled);
      app.set_enabled("apply_steering", true);
      simulation.run(options.ticks, idle);
      for (unsigned tick = 0; tick < options.ticks; ++tick) {
        steer_some(app.world(), entities);
        simulation.run(1, busy);
      }
    }

    const auto add = [&](const std::string& name, const Timings& timings) {
      table.add({name, std::to_string(workers), decimal(timings.median_ms()),
                 decimal(timings.p99_ms()), decimal(timings.median_ms() / disabled.median_ms())});
    };
    add("disabled", disabled);
    add("idle", idle);
    add("10,000 inputs a second", busy);
    table.at_most(1.05, "idle, workers " + std::to_string(workers) + ", time / disabled",
                  idle.median_ms() / disabled.median_ms());
  }
  table.print("steering: " + std::to_string(options.entities) + " entities");
}

}  // namespace orrery::bench
