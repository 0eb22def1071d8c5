#include <algorithm>

#include "outpost_fixture.hpp"

namespace outpost::test {
namespace {

/// The first wave has come, and one monster of it is left, at `den`. Both players are away.
struct Night : Island {
  static constexpr Cell den{46, 40};

  Night() : Island("1") {
    send(Disconnect{"1"}, ada);
    send(Disconnect{"2"}, bo);
    REQUIRE(eventually([&] { return world().query().with<Monster>().count() > 0; }));
    const std::vector<Entity> wave = world().query().with<Monster>().entities();
    monster = wave.front();
    world().despawn_many(std::span(wave).subspan(1));
    put(monster, center_of(den));
    siege().seconds_left = 5;  // No more waves come.
  }

  /// Keeps the night going while it waits.
  template <class Condition>
  bool tonight(Condition holds) {
    return eventually([&] {
      siege().seconds_left = 5;
      return holds();
    });
  }

  std::vector<Cell> build_fort(int radius = 2) {
    std::vector<Cell> walls;
    for (int i = -radius; i < radius; ++i) {
      const int low = 40 - radius;
      const int high = 40 + radius;
      walls.insert(walls.end(), {{40 + i, low}, {high, 40 + i}, {40 - i, high}, {low, 40 - i}});
    }
    for (const Cell cell : walls) lay(cell, Tile::wall);
    return walls;
  }
  auto standing(const std::vector<Cell>& walls) {
    return std::ranges::count_if(walls, [&](Cell cell) { return tile(cell) == Tile::wall; });
  }

  Entity monster;
};

TEST_CASE_METHOD(Night, "outpost: a monster goes round a wall that has a gap") {
  const std::vector<Cell> walls = build_fort();
  lay({40, 38}, Tile::grass);
  CHECK(tonight([&] { return siege().beacon < Siege::full_beacon; }));
  CHECK(standing(walls) == 15);
}

TEST_CASE_METHOD(Night, "outpost: a monster breaks through a wall that has none") {
  const std::vector<Cell> walls = build_fort();
  CHECK(tonight([&] { return siege().beacon < Siege::full_beacon; }));
  CHECK(standing(walls) == 15);
  CHECK(tile({42, 40}) == Tile::grass);
}

TEST_CASE_METHOD(Night, "outpost: no wall is so thick that a monster gives up") {
  for (int radius = 1; radius < 12; ++radius) build_fort(radius);
  const std::vector<Cell> outermost = build_fort(12);
  lay({53, 40}, Tile::grass);
  put(monster, center_of({53, 40}));
  CHECK(tonight([&] { return standing(outermost) < std::ssize(outermost); }));
}

TEST_CASE_METHOD(Night,
                 "outpost: dawn counts a night, and the beacon's fall starts the count anew") {
  REQUIRE(eventually([&] { return !siege().night; }));
  CHECK(siege().day == 2);
  CHECK(!world().alive(monster));
  REQUIRE(eventually([&] { return siege().night; }));
  siege().beacon = 0;
  advance(1s);
  CHECK(siege().day == 1);
  CHECK(siege().record == 1);
  CHECK(siege().beacon == Siege::full_beacon);
}

TEST_CASE_METHOD(Night, "outpost: a monster kills a character, who loses half and comes back") {
  join("1", "Ada");
  world().set(ada, Health{20}, Bag{{{"wood", 10}, {"sword", 1}}});
  REQUIRE(tonight([&] { return world().has<Dead>(ada); }));
  CHECK(send(Step{1, 0}, ada) == "cancelled: you are dead");
  CHECK(bag_of(ada) == Items{{"wood", 5}, {"sword", 1}});
  REQUIRE(tonight([&] { return !world().has<Dead>(ada); }));
  CHECK(health_of(ada) > 80);
  CHECK(distance(place_of(ada), center_of(beacon_cell)) < 3);
}

TEST_CASE_METHOD(Night, "outpost: a blow hits what is near and ahead, and a kill pays") {
  join("1", "Ada");
  put(monster, center_of(east));
  CHECK(send(Attack{{0, 0}}, ada) == "cancelled: aim somewhere");
  CHECK(send(Attack{{-1, 0}}, ada));
  CHECK(health_of(monster) == 30);
  CHECK(send(Attack{{1, 0}}, ada));
  CHECK(send(Attack{{1, 0}}, ada) == "cancelled: too fast");
  CHECK(health_of(monster) == 20);
  world().set(ada, Bag{{{"sword", 1}}}, Allowance{});
  CHECK(send(Attack{{1, 0}}, ada));
  CHECK(!world().alive(monster));
  CHECK(bag_of(ada).contains("crystal"));
  CHECK(world().get<Score>(ada).points == 6);
}

TEST_CASE_METHOD(Night, "outpost: a turret shoots for its builder, until it is dug up") {
  world().set(ada, Bag{{{"turret", 1}}});
  REQUIRE(send(Build{{44, 38}, "turret"}, ada));
  CHECK(tonight([&] { return !world().alive(monster); }));
  CHECK(world().get<Score>(ada).points == 6);
  join("1", "Ada");
  for (int blows = 0; blows < 4; ++blows) {
    CHECK(send(Dig{{44, 38}}, ada));
    advance(400ms);
  }
  CHECK(bag_of(ada).contains("turret"));
  CHECK(world().query().with<Turret>().count() == 0);
}

int count_tiles(World& world, Tile tile) {
  std::ptrdiff_t count = 0;
  world.query().each([&](const Chunk& chunk) { count += std::ranges::count(chunk.tiles, tile); });
  return static_cast<int>(count);
}

TEST_CASE("outpost: bots dig, craft, build and fight, and what they dug grows back") {
  TestGame game(OUTPOST_FILE, options_with({}));
  const int rocks = count_tiles(game.world(), Tile::rock);
  game.advance(99s);
  // The three start with 12 walls.
  CHECK(count_tiles(game.world(), Tile::wall) > 12);
  int crystals = 0;
  game.world().query().each([&](const Bag& bag) { crystals += bag.items.contains("crystal"); });
  CHECK(crystals > 0);

  const int rocks_left = count_tiles(game.world(), Tile::rock);
  CHECK(rocks_left < rocks);
  game.advance(2s);
  CHECK(count_tiles(game.world(), Tile::rock) > rocks_left);
}

TEST_CASE("outpost: a bot takes a fair trade, and declines another") {
  TestGame game(OUTPOST_FILE, options_with({{"bots", "1"}}));
  const Entity bot = game.world().find<&Name::text>("Bramble");
  const Entity ada = game.send(Connect{"1"}).reply().entity;
  game.world().set(bot, Bag{{{"crystal", 9}}});
  for (const int wanted : {3, 2}) {
    game.world().set(ada, game.world().get<Position>(bot));
    CHECK(game.send(Propose{bot, Stack{"torch", 2}, Stack{"crystal", wanted}}, ada));
    game.advance(1.1s);
    CHECK(!game.world().has<Offer>(ada));
  }
  CHECK(game.world().get<Bag>(ada).items == Items{{"wall", 4}, {"crystal", 2}});
}

TEST_CASE("outpost is deterministic through a day, a night and a dawn") {
  const auto play = [](TestGame& game) {
    const Entity ada = game.send(Connect{"1"}).reply().entity;
    for (int round = 0; round < 2; ++round) {
      const Cell beside = cell_at(game.world().get<Destination>(ada).at + Vec2{0, 2});
      game.queue(Build{beside, "wall"}, ada);
      game.queue(Dig{beside}, ada);
      game.queue(Step{1, 1}, ada);
      game.queue(Attack{{1, 0}}, ada);
      game.queue(Say{"hello"}, ada);
      game.advance(7s);
    }
    CHECK(game.world().resource<Siege>().record == 1);
  };
  check_determinism(OUTPOST_FILE, play,
                    options_with({{"day_seconds", "2"}, {"night_seconds", "11"}}, 10));
}

}  // namespace
}  // namespace outpost::test
