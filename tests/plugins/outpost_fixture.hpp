#pragma once

#include <orrery/players.hpp>
#include <orrery/testing.hpp>

#include "../catch.hpp"
#include "outpost/messages.hpp"

namespace outpost::test {

using namespace orrery;
using namespace std::chrono_literals;
using Items = std::map<std::string, int>;

inline TestOptions options_with(Settings settings, double tick_rate = 30) {
  return {
      .settings = std::move(settings),
      .app = {.workers = 1, .tick_rate = tick_rate, .asset_dir = SOURCE_FOLDER "/plugins/outpost"}};
}

/// Two players on an island with no bots, at one tick a step. Ada stands at `here`, in the
/// clearing, with Bo three tiles to her south. Their bags are empty.
struct Island : TestGame {
  static constexpr Cell here{44, 40};
  static constexpr Cell east{45, 40};

  explicit Island(const char* day_seconds = "3600")
      : TestGame(OUTPOST_FILE, options_with({{"bots", "0"}, {"day_seconds", day_seconds}})) {
    put(ada, center_of(here));
    put(bo, center_of({44, 43}));
    world().set(ada, Bag{});
    world().set(bo, Bag{});
  }

  Entity join(const std::string& account, const std::string& name) {
    return send(Connect{account, false, {{"name", name}}}).reply().entity;
  }
  void put(Entity entity, Vec2 at) {
    world().set(entity, Position{at});
    world().modify<Destination>(entity, [&](Destination& to) { to.at = at; });
  }
  Vec2 place_of(Entity entity) { return world().get<Destination>(entity).at; }
  Items bag_of(Entity entity) { return world().get<Bag>(entity).items; }
  int health_of(Entity entity) { return world().get<Health>(entity).current; }
  Siege& siege() { return world().resource<Siege>(); }

  Entity chunk_at(Cell cell) {
    return world().find<&Chunk::number>(cell.y / chunk_size * map_chunks + cell.x / chunk_size);
  }
  static int place_in(Cell cell) { return cell.y % chunk_size * chunk_size + cell.x % chunk_size; }
  Tile tile(Cell cell) { return world().peek<Chunk>(chunk_at(cell))->tiles[place_in(cell)]; }
  void lay(Cell cell, Tile tile) {
    world().modify<Chunk>(chunk_at(cell), [&](Chunk& c) { c.tiles[place_in(cell)] = tile; });
  }

  /// Ticks until the condition holds, and returns false if it has not within a simulated minute.
  template <class Condition>
  bool eventually(Condition holds) {
    for (int i = 0; i < 60 * 30 && !holds(); ++i) tick();
    return holds();
  }

  Entity ada = join("1", "Ada");
  Entity bo = join("2", "Bo");
};

}  // namespace outpost::test
