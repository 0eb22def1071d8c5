#include <array>
#include <optional>
#include <stdexcept>

#include <orrery/query.hpp>

#include "bench/benchmarks.hpp"
#include "bench/daemon_runner.hpp"
#include "bench/simulation.hpp"
#include "bench/table.hpp"
#include "bench/yardstick/yardstick.hpp"
#include "million/types.hpp"

namespace orrery::bench {
namespace {

Simulation start_million(ScenarioConfig config) {
  return {"million", {{"entities", std::to_string(config.entities)}}, config.workers};
}

/// Runs the million plugin in this process, without a daemon.
class InProcessRunner final : public ScenarioRunner {
 public:
  explicit InProcessRunner(ScenarioConfig config) : simulation_(start_million(config)) {}

  Totals run(unsigned ticks, Timings& timings) override {
    simulation_.run(ticks, timings);
    const auto& totals = simulation_.app().world().resource<million::Totals>();
    return {totals.near_camera, totals.healthy, totals.visible};
  }

 private:
  Simulation simulation_;
};

/// Pairs a runner with its name in the table and the times that it has taken.
struct TimedRunner {
  std::string name;
  std::unique_ptr<ScenarioRunner> runner;
  Timings timings;
};

std::string to_text(const Totals& totals) {
  return "near_camera " + std::to_string(totals.near_camera) + ", healthy " +
         std::to_string(totals.healthy) + ", visible " + std::to_string(totals.visible);
}

/// After every round, all runners must agree with each other, and with the reference totals if this
/// size and tick have any.
void run_interleaved(std::span<TimedRunner> runners, const Options& options) {
  for (unsigned round = 1; round <= options.rounds; ++round) {
    const unsigned tick = round * options.ticks;
    std::optional<Totals> expected;
    if (options.entities == 1'000'000 && tick == 200) expected = {65824, 160172, 24257};
    for (TimedRunner& timed : runners) {
      const Totals totals = timed.runner->run(options.ticks, timed.timings);
      if (totals != expected.value_or(totals)) {
        throw std::runtime_error(timed.name + " has " + to_text(totals) + " after tick " +
                                 std::to_string(tick) + ", instead of " + to_text(*expected));
      }
      expected = totals;
    }
  }
}

/// Emits one tick's share of 10,000 inputs a second, for entities that are far apart in memory.
void emit_steering_inputs(World& world, std::span<const Entity> entities) {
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
    const ScenarioConfig config{options.entities, workers};
    std::array runners{TimedRunner{"structs", make_yardstick(structs_layout, config)},
                       TimedRunner{"limit", make_yardstick(limit_layout, config)},
                       TimedRunner{"in process", std::make_unique<InProcessRunner>(config)},
                       TimedRunner{"daemon", std::make_unique<DaemonRunner>(config)}};
    run_interleaved(runners, options);

    const double structs_ms = runners[0].timings.median_ms();
    const double limit_ms = runners[1].timings.median_ms();
    for (const auto& [name, runner, timings] : runners) {
      table.add({name, std::to_string(workers), std::to_string(timings.ticks()),
                 format_decimal(timings.median_ms()), format_decimal(timings.p99_ms()),
                 format_decimal(timings.imbalance_percent(), 1),
                 format_decimal(structs_ms / timings.median_ms()),
                 format_decimal(timings.median_ms() / limit_ms)});
    }
    const Timings& daemon = runners.back().timings;
    const std::string subject = "daemon, workers " + std::to_string(workers);
    table.at_least(3, subject + ", speed / structs", structs_ms / daemon.median_ms());
    if (workers > 1) table.at_most(15, subject + ", imbalance %", daemon.imbalance_percent());
  }
  table.print("million: " + std::to_string(options.entities) + " entities, totals checked");
}

void compare_steering(const Options& options) {
  Table table({"apply_steering", "workers", "median ms", "p99 ms", "time / disabled"});
  for (const unsigned workers : options.workers) {
    // All three cases use one world, so that its placement in memory favours none of them.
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
        emit_steering_inputs(app.world(), entities);
        simulation.run(1, busy);
      }
    }

    const auto add = [&](const std::string& name, const Timings& timings) {
      table.add({name, std::to_string(workers), format_decimal(timings.median_ms()),
                 format_decimal(timings.p99_ms()),
                 format_decimal(timings.median_ms() / disabled.median_ms())});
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
