// Tests a game of several worlds as a studio would. The game is that of docs/scaling-out.md.
#include <orrery/testing.hpp>
#include <orrery/worlds.hpp>

#include "../../catch.hpp"

namespace scaling_out {
namespace {

using namespace orrery;

struct Account {
  std::string name;
};
ORRERY_COMPONENT(Account, name);

struct Purse {
  std::int64_t gold = 100;
};
ORRERY_COMPONENT(Purse, gold);

struct Position {
  Vec2 at;
};
ORRERY_COMPONENT(Position, at);

struct Unclaimed {
  std::int64_t gold = 0;
};
ORRERY_RESOURCE(Unclaimed, gold);

Vec2 gate_position(int gate) { return {static_cast<float>(gate), 0}; }

#include <scaling_out.inc>

void build_with_accounts(App& app) {
  app.define<Purse, Position>();
  app.unique_index<&Account::name>();
  build(app);
}

TEST_CASE("messages between test games move only when asked to, and once, through restarts") {
  TestGame north(build_with_accounts, {.replicas = {2}, .world_name = "north"});
  TestGame south(build_with_accounts, {.replicas = {2}, .world_name = "south"});
  const Entity ada = north.world().spawn(Account{"ada"}, Purse{});
  const Entity bob = south.world().spawn(Account{"bob"}, Purse{});
  const bool restarts = GENERATE(false, true);
  const auto gold = [&] {
    if (restarts) {
      north.restart();
      south.restart();
    }
    return std::vector{north.world().get<Purse>(ada).gold, south.world().get<Purse>(bob).gold};
  };
  using Gold = std::vector<std::int64_t>;

  CHECK(north.send(Pay{"south", "bob", 10}, ada));
  CHECK(north.send(Pay{"south", "nobody", 5}, ada));
  south.tick();
  CHECK(gold() == Gold{85, 100});
  CHECK(north.deliver_to(south) == 2);
  CHECK(gold() == Gold{85, 100});
  CHECK(north.deliver_to(south) == 0);
  CHECK(north.take_verdicts_from(south) == 0);
  south.tick();
  CHECK(gold() == Gold{85, 110});
  CHECK(north.take_verdicts_from(south) == 2);
  CHECK(gold() == Gold{85, 110});
  north.tick();
  CHECK(gold() == Gold{90, 110});
  settle({north, south});
  CHECK(gold() == Gold{90, 110});
}

TEST_CASE("settle completes hand-offs, and a world that it is not given is down") {
  TestGame south(build_with_accounts, {.world_name = "south"});
  const auto script = [&](TestGame& north) {
    const Entity ada = north.world().spawn(Account{"ada"});
    const Entity bob = north.world().spawn(Account{"bob"});
    north.queue(Travel{"south"}, ada);
    north.queue(Travel{"east"}, bob);
    settle({north, south});
    CHECK(!north.world().in_transit(ada));
    CHECK(north.world().in_transit(bob));
  };
  check_determinism(build_with_accounts, script, {.world_name = "north"});
  CHECK(south.world().get<Position>(south.world().find<&Account::name>("ada")).at.x == 1);
  CHECK(south.world().size() == 1);
}

TEST_CASE("a test of several worlds fails clearly with no name, or with endless messages") {
  TestGame north(build_with_accounts, {.world_name = "north"});
  TestGame unnamed(build_with_accounts);
  CHECK_THROWS_WITH(settle({north, unnamed}), Contains("world_name"));

  TestGame south(build_with_accounts, {.world_name = "south"});
  const Entity bob = south.world().spawn(Purse{});
  south.world().every(TimerDelay(0.01), Pay{"north", "nobody", 1}, bob);
  CHECK_THROWS_WITH(settle({north, south}), Contains("after 1000 ticks"));
}

}  // namespace
}  // namespace scaling_out
