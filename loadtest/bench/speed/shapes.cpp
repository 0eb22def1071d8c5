#include <algorithm>
#include <stdexcept>

#include "bench/shapes/game.hpp"
#include "bench/speed/groups.hpp"

namespace orrery::bench {
namespace {

using namespace std::string_literals;
using shapes::Shape;

struct ShapeTarget {
  Shape shape;
  const char* work;
  /// The most that Orrery's time may be, as a multiple of the structs'.
  std::optional<double> limit;
};

constexpr std::array<ShapeTarget, 12> shape_targets{{
    {Shape::inventory, "An inventory array, indexed by a value", 1.2},
    {Shape::matrix, "A 4 by 4 matrix, read and written whole", 1.1},
    {Shape::branching, "Seven branching systems", 1},
    {Shape::tags, "A tenth of wide entities gain or lose a tag", 2},
    {Shape::chase, "Reading a position by handle", 2},
    {Shape::attack, "Changing health by handle", {}},
    {Shape::hierarchy, "Children follow a parent", {}},
    {Shape::states, "A tenth swap one component for another", {}},
    {Shape::projectiles, "A twentieth are despawned and spawned", {}},
    {Shape::waypoints, "Walking a vector of waypoints", {}},
    {Shape::rare_writes, "A countdown that rarely resets wide structs", {}},
    {Shape::library_calls, "Structs passed to a library's function", {}},
}};

/// Returns whether Flecs took part.
bool measure_shape(const ShapeTarget& target, std::uint32_t entities, const Options& options,
                   ResultTable& results) {
  std::vector<std::unique_ptr<shapes::Game>> games;
  for (const auto make :
       {shapes::make_orrery_game, shapes::make_struct_game, shapes::make_flecs_game}) {
    if (auto game = make(target.shape, entities)) games.push_back(std::move(game));
  }
  // A turn is long enough for each side to have the cache to itself.
  const unsigned ticks = std::clamp(options.ticks * 10'000 / entities, 1U, options.ticks * 2);
  std::vector<std::function<void()>> turns;
  for (const auto& game : games) {
    // The first ticks allocate memory.
    game->run(5);
    turns.emplace_back([&game, ticks] { game->run(ticks); });
  }
  std::vector<double> times = median_seconds(2 * options.rounds + 1, turns);
  const std::uint64_t digest = games[0]->digest();
  for (std::size_t side = 1; side < games.size(); ++side) {
    if (digest != 0 && digest == games[side]->digest()) continue;
    throw std::runtime_error(target.work + (side == 1 ? ": structs"s : ": Flecs"s) + " disagrees");
  }
  for (double& time : times) time *= 1e6 / ticks;
  results.add_ratio(target.work + (", " + format_count(entities)), times[0], times[1], "us",
                    "structs", target.limit);
  if (times.size() > 2) results.last().flecs_ratio = times[0] / times[2];
  return times.size() > 2;
}

}  // namespace

void measure_shapes(const Options& options, ResultTable& results) {
  bool has_flecs = true;
  for (const ShapeTarget& target : shape_targets) {
    if (std::string_view(target.work).find(options.shape) == std::string_view::npos) continue;
    for (const std::uint32_t divisor : {1000, 10, 1}) {
      has_flecs =
          measure_shape(target, std::max(options.entities / divisor, 100U), options, results);
    }
  }
  if (has_flecs) return;
  results.note("Flecs is left out: configure with -Dflecs_ROOT set to where 4.1.6 is installed.");
}

}  // namespace orrery::bench
