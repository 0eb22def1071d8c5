#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <orrery/query.hpp>
#include <stdexcept>

#include "bench/simulation.hpp"
#include "bench/speed/groups.hpp"
#include "bench/table.hpp"
#include "bench/yardstick/huge_page_arena.hpp"
#include "bench/yardstick/scenario.hpp"
#include "million/types.hpp"

namespace orrery::bench {
namespace {

using million::Body;
using million::Mass;
using million::Transform;
using million::Velocity;

/// Holds the same bodies twice: as entities in an App, and as one plain array for each field that
/// gravity and motion use.
class Bodies {
 public:
  explicit Bodies(std::size_t count) : memory_(8 * (count + 64) * sizeof(float)) {
    for (std::span<float>& field : fields) {
      field = memory_.allocate<float>(count);
      // The padding keeps a row's fields out of the same cache set, whatever the count.
      memory_.allocate<float>(48);
    }
    app.world().spawn_many(count, [&](std::size_t i) {
      const scenario::InitialValues start = scenario::initial_values(static_cast<std::uint32_t>(i));
      const std::array values{start.x, start.y,       start.z,   start.speed_x,
                              0.0F,    start.speed_z, start.mass};
      for (std::size_t field = 0; field < values.size(); ++field) fields[field][i] = values[field];
      return Body{{.position = {start.x, start.y, start.z}},
                  {.linear = {start.speed_x, 0, start.speed_z}},
                  {start.mass}};
    });
  }

  void require_same_positions() {
    std::size_t row = 0;
    app.world().query().each([&](const Transform& transform) {
      if (transform.position != Vec3{fields[0][row], fields[1][row], fields[2][row]}) {
        throw std::runtime_error("a system and its hand-written loop disagree");
      }
      ++row;
    });
  }

  App app{{.workers = 1}};
  /// The arrays hold the position's x, y and z, the velocity's x, y and z, and the mass.
  std::array<std::span<float>, 7> fields;

 private:
  HugePageArena memory_;
};

[[gnu::noinline]] void fall_and_move(std::size_t rows, float* __restrict x, float* __restrict y,
                                     float* __restrict z, const float* __restrict speed_x,
                                     float* __restrict speed_y, const float* __restrict speed_z,
                                     const float* __restrict mass) {
  for (std::size_t i = 0; i < rows; ++i) {
    speed_y[i] = std::max(speed_y[i] - 9.81F * mass[i] * scenario::dt, -50.0F);
    x[i] += speed_x[i] * scenario::dt;
    y[i] += speed_y[i] * scenario::dt;
    z[i] += speed_z[i] * scenario::dt;
  }
}

[[gnu::noinline]] void drift(std::size_t rows, float* __restrict x, const float* __restrict speed) {
  for (std::size_t i = 0; i < rows; ++i) x[i] += speed[i] * scenario::dt;
}

/// Returns the microseconds per tick of the app and of the hand-written loop. Each runs in bursts,
/// so that it works on a warm cache.
std::vector<double> time_against_loop(App& app, const std::function<void()>& hand_written,
                                      const Options& options) {
  constexpr int burst = 20;
  const auto bursts_of = [](const std::function<void()>& work) {
    return [work] {
      for (int i = 0; i < burst; ++i) work();
    };
  };
  std::vector<double> times =
      median_seconds(options.rounds * options.ticks / 5 + 1,
                     {bursts_of([&] { app.tick(); }), bursts_of(hand_written)});
  for (double& time : times) time *= 1e6 / burst;
  return times;
}

void measure_one_system(const Options& options, ResultTable& results) {
  const std::size_t rows = std::max(options.entities / 10, 1U);
  Bodies bodies(rows);
  bodies.app.system("fall_and_move")
      .each([](const Tick& tick, Transform& transform, Velocity& velocity, const Mass& mass) {
        velocity.linear.y = std::max(velocity.linear.y - 9.81F * mass.value * tick.dt, -50.0F);
        transform.position += velocity.linear * tick.dt;
      });
  const auto& f = bodies.fields;
  const auto times = time_against_loop(
      bodies.app,
      [&] {
        fall_and_move(rows, f[0].data(), f[1].data(), f[2].data(), f[3].data(), f[4].data(),
                      f[5].data(), f[6].data());
      },
      options);
  bodies.require_same_positions();
  results.add_ratio("Gravity and motion, " + format_count(rows) + " entities", times[0], times[1],
                    "us", "by hand", 1.2);
}

// Each system depends on the previous one, which is the most expensive schedule for 100 systems.
void measure_many_systems(const Options& options, ResultTable& results) {
  constexpr int systems = 100;
  constexpr std::size_t rows = 1000;
  Bodies bodies(rows);
  for (int i = 0; i < systems; ++i) {
    auto system = bodies.app.system("drift" + std::to_string(i));
    if (i > 0) system.after("drift" + std::to_string(i - 1));
    system.each([](const Tick& tick, Transform& transform, const Velocity& velocity) {
      transform.position.x += velocity.linear.x * tick.dt;
    });
  }
  const auto times = time_against_loop(
      bodies.app,
      [&] {
        for (int i = 0; i < systems; ++i)
          drift(rows, bodies.fields[0].data(), bodies.fields[3].data());
      },
      options);
  bodies.require_same_positions();
  results.add({.work = "Overhead of each of 100 systems, 1k entities",
               .measured = format_decimal(times[0]) + " us",
               .baseline = "by hand: " + format_decimal(times[1]) + " us",
               .result = (times[0] - times[1]) / systems,
               .unit = " us",
               .limit = 0.5});
}

double resident_mb() {
  malloc_trim(0);
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

constexpr std::size_t tags = 250;

/// Spreads the entities evenly over the tags, which turns the 4 archetypes into 1,000.
void fragment(World& world) {
  const std::vector<Entity> all = world.select({});
  for (std::size_t tag = 0; tag < tags; ++tag) {
    std::vector<Entity> some;
    for (std::size_t i = tag; i < all.size(); i += tags) some.push_back(all[i]);
    world.set_many(some, Patch(world.define({"Tag" + std::to_string(tag)})));
  }
}

void measure_archetypes(unsigned workers, const Options& options, ResultTable& results) {
  const Settings settings{{"entities", std::to_string(options.entities)}};
  const double empty_mb = resident_mb();
  Simulation few("million", settings, workers);
  few.run(1);
  const double few_mb = resident_mb() - empty_mb;
  Simulation many("million", settings, workers);
  fragment(many.app().world());
  many.run(1);
  const double many_mb = resident_mb() - empty_mb - few_mb;

  Timings few_ticks;
  Timings many_ticks;
  for (unsigned turn = 0; turn < 4 * options.rounds; ++turn) {
    few.run((options.ticks + 3) / 4, few_ticks);
    many.run((options.ticks + 3) / 4, many_ticks);
  }
  const auto totals = [](Simulation& simulation) {
    const auto& counted = simulation.app().world().resource<million::Totals>();
    return std::array{counted.near_camera, counted.healthy, counted.visible};
  };
  if (totals(few) != totals(many)) throw std::runtime_error("tags have changed the totals");
  results.add_ratio("Tick in 1,000 archetypes, " + format_workers(workers), many_ticks.median_ms(),
                    few_ticks.median_ms(), "ms", "in 4", 1.5);
  if (workers != options.workers.back()) return;
  results.add_ratio("Memory in 1,000 archetypes", many_mb, few_mb, "MB", "in 4", 1.5);
}

}  // namespace

void measure_systems(const Options& options, ResultTable& results) {
  measure_one_system(options, results);
  measure_many_systems(options, results);
  // The rarest of the 4 archetypes has a twenty-fifth of the entities.
  if (options.entities < 25 * tags) {
    return results.note("The rows of 1,000 archetypes are skipped: there are too few entities.");
  }
  for (const unsigned workers : options.workers) measure_archetypes(workers, options, results);
}

}  // namespace orrery::bench
