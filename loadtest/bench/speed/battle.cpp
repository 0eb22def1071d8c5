// Searches among the units of a battle in progress, through Nearby and through a hand-written grid.
// Both rebuild their index in every tick.

#include <algorithm>
#include <limits>
#include <stdexcept>

#include <orrery/orrery.hpp>

#include "bench/simulation.hpp"
#include "bench/speed/groups.hpp"
#include "bench/speed/uniform_grid.hpp"
#include "skirmish/state.hpp"

namespace orrery::bench::battle {

using skirmish::Position;

/// A unit that searches, and the sum of the ids that its latest search found.
struct Scout {
  std::uint64_t found = 0;
};
ORRERY_COMPONENT(Scout, found);

namespace {

constexpr float sight_metres = 5;

using Units = Nearby<&Position::at>;

struct Battlefield {
  float reach;
  std::vector<Vec2> positions;
};

Battlefield battlefield_after_opening(const Options& options) {
  Simulation simulation("skirmish", {{"units", std::to_string(options.units)}},
                        options.workers.back());
  simulation.run(3 * options.ticks);
  World& world = simulation.app().world();
  Battlefield field{world.resource<skirmish::Battlefield>().reach, {}};
  world.query().each([&](const Position& position) { field.positions.push_back(position.at); });
  return field;
}

void find_nearest(Entity self, const Position& position, Scout& scout, Units units) {
  const auto found =
      units.nearest(position.at, std::numeric_limits<float>::infinity(),
                    [self](const Neighbor<Vec2>& other) { return other.entity != self; });
  scout.found = found ? found->entity.id() : 0;
}

std::uint64_t find_nearest_by_hand(const UniformGrid& grid, UniformGrid::Point self) {
  return grid.nearest(self.position, self.entity).id();
}

void look_around(const Position& position, Scout& scout, Units units) {
  std::uint64_t sum = 0;
  units.each_within(position.at, sight_metres,
                    [&](const Neighbor<Vec2>& other) { sum += other.entity.id(); });
  scout.found = sum;
}

std::uint64_t look_around_by_hand(const UniformGrid& grid, UniformGrid::Point self) {
  std::uint64_t sum = 0;
  grid.each_within(self.position, sight_metres,
                   [&](const UniformGrid::Point& other) { sum += other.entity.id(); });
  return sum;
}

/// One unit in `scout_period` searches. The yardstick is the fastest of several sizes of cell.
template <auto Search, auto SearchByHand>
void measure_search(const std::string& work, const Battlefield& field, std::size_t scout_period,
                    const Options& options, ResultTable& results) {
  App app({.workers = 1});
  app.system("search").each<Search>();
  std::vector<UniformGrid::Point> units;
  std::vector<UniformGrid::Point> scouts;
  for (const Vec2 at : field.positions) {
    const bool searches = units.size() % scout_period == 0;
    units.push_back(
        {searches ? app.world().spawn(Position{at}, Scout{}) : app.world().spawn(Position{at}),
         at});
    if (searches) scouts.push_back(units.back());
  }

  std::vector<std::function<void()>> cases{[&] { app.tick(); }};
  std::vector<std::uint64_t> found(scouts.size());
  for (const float cell_size : {2.5F, 5.0F, 10.0F, 20.0F, 40.0F}) {
    cases.emplace_back([&, grid = UniformGrid(field.reach, cell_size)]() mutable {
      grid.assign(units);
      for (std::size_t i = 0; i < scouts.size(); ++i) found[i] = SearchByHand(grid, scouts[i]);
    });
  }
  const std::vector<double> seconds = median_seconds(3 * options.rounds, cases);
  for (std::size_t i = 0; i < scouts.size(); ++i) {
    if (app.world().get<Scout>(scouts[i].entity).found == found[i]) continue;
    throw std::runtime_error("Nearby and the grid have found different units");
  }
  results.add_ratio(work, 1000 * seconds[0],
                    1000 * *std::min_element(seconds.begin() + 1, seconds.end()), "ms",
                    "tuned grid", std::nullopt);
}

}  // namespace
}  // namespace orrery::bench::battle

namespace orrery::bench {

void measure_battle(const Options& options, ResultTable& results) {
  using namespace battle;
  const Battlefield field = battlefield_after_opening(options);
  measure_search<find_nearest, find_nearest_by_hand>(
      "Nearby, " + format_count(options.units) + " units: 1 in 500 finds its nearest", field, 500,
      options, results);
  measure_search<find_nearest, find_nearest_by_hand>("Each finds its nearest", field, 1, options,
                                                     results);
  measure_search<look_around, look_around_by_hand>("Each finds all within 5 m", field, 1, options,
                                                   results);
}

}  // namespace orrery::bench
