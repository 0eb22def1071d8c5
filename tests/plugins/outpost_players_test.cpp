#include <fstream>
#include <limits>

#include "outpost_fixture.hpp"

namespace outpost::test {
namespace {

TEST_CASE_METHOD(Island, "outpost: an account gets its character back, also after a restart") {
  world().set(ada, Bag{{{"iron", 7}}});
  CHECK(send(Disconnect{"1"}, ada));
  CHECK(world().has<Offline>(ada));
  restart();
  CHECK(join("1", "Other") == ada);
  CHECK(!world().has<Offline>(ada));
  CHECK(bag_of(ada) == Items{{"iron", 7}});
  CHECK(world().get<Name>(ada).text == "Ada");
  CHECK(world().get<Name>(join("3", "Ada")).text == "Ada 3");
  CHECK(world().get<Name>(join("4", "two\nlines")).text == "Settler");
}

TEST_CASE_METHOD(Island, "outpost: names and chat are short lines, and come at a limited rate") {
  CHECK(send(Rename{"Bo"}, ada) == "cancelled: that name is taken");
  for (const char* name : {"", " Bo", "Bo ", "a\tb", "seventeen letters"}) {
    CHECK_THAT(send(Rename{name}, ada).text(), Contains("1 to 16"));
  }
  CHECK(send(Rename{"éééééééééééééééé"}, bo));
  CHECK_THAT(send(Say{std::string(121, 'x')}, ada).text(), Contains("1 to 120"));
  for (int i = 0; i < 4; ++i) CHECK(send(Say{std::string(120, 'x')}, ada));
  CHECK(send(Say{"fifth"}, ada) == "cancelled: too fast");
  advance(2s);
  CHECK(send(Say{"later"}, ada));
}

TEST_CASE_METHOD(Island, "outpost: steps may come in bunches, but a flood is no faster") {
  CHECK_THAT(send(Step{2, 0}, ada).text(), Contains("-1, 0 or 1"));
  const auto accepted_in_4_seconds = [&](int bunch, int ticks_apart) {
    int accepted = 0;
    for (int ticks = 0; ticks < 120; ticks += ticks_apart) {
      std::vector<TestVerdict> verdicts;
      verdicts.reserve(bunch);
      for (int i = 0; i < bunch; ++i) verdicts.push_back(queue(Step{0, 1}, ada));
      tick(ticks_apart);
      for (const TestVerdict& verdict : verdicts) accepted += verdict.accepted() ? 1 : 0;
    }
    return accepted;
  };
  CHECK(accepted_in_4_seconds(12, 12) == 120);
  CHECK(accepted_in_4_seconds(3, 1) <= 15 + 126);
}

TEST_CASE_METHOD(Island, "outpost: a character ends each walk where the page predicts") {
  std::ifstream file(SOURCE_FOLDER "/tests/outpost/walks.txt");
  int row = 0;
  int walks = 0;
  put(ada, center_of({3, 3}));
  for (std::string kind, text; file >> kind >> text;) {
    if (kind == "row") {
      for (int x = 0; x < std::ssize(text); ++x) lay({x, row}, static_cast<Tile>(text[x] - 'a'));
      ++row;
      continue;
    }
    for (const char key : text) {
      const auto axis = [](int third) { return static_cast<std::int8_t>(third - 1); };
      REQUIRE(send(Step{axis((key - '0') % 3), axis((key - '0') / 3)}, ada));
    }
    Vec2 end;
    file >> end.x >> end.y;
    REQUIRE(place_of(ada) == end);
    ++walks;
  }
  CHECK(walks == 24);
}

TEST_CASE_METHOD(Island, "outpost: a wall stops a character, and a door does not") {
  lay(east, Tile::wall);
  for (int i = 0; i < 12; ++i) send(Step{1, 0}, ada);
  CHECK(cell_at(place_of(ada)) == here);
  lay(east, Tile::door);
  for (int i = 0; i < 12; ++i) send(Step{1, 0}, ada);
  CHECK(cell_at(place_of(ada)) == Cell{46, 40});
  advance(200ms);
  CHECK(world().get<Position>(ada).at == place_of(ada));
}

TEST_CASE_METHOD(Island, "outpost: digging takes reach and time, and fills the bag") {
  lay(east, Tile::tree);
  CHECK(send(Dig{east}, bo) == "cancelled: that is out of reach");
  CHECK(send(Dig{{std::numeric_limits<int>::min(), 40}}, ada) == "cancelled: that is out of reach");
  CHECK(send(Dig{here}, ada) == "cancelled: there is nothing to dig there");
  CHECK(send(Dig{east}, ada));
  CHECK(send(Dig{east}, ada));
  CHECK(send(Dig{east}, ada) == "cancelled: too fast");
  CHECK(tile(east) == Tile::tree);
  advance(1s);
  CHECK(send(Dig{east}, ada));
  CHECK(tile(east) == Tile::grass);
  CHECK(bag_of(ada) == Items{{"wood", 1}});

  advance(1s);
  const Leader leader = world().resource<Leaderboard>().leaders.at(0);
  CHECK(leader.name == "Ada");
  CHECK(leader.points == 1);
}

TEST_CASE_METHOD(Island, "outpost: building takes the item, and free grass within reach") {
  CHECK(send(Build{east, "wall"}, ada) == "cancelled: not enough wall");
  world().set(ada, Bag{{{"wall", 2}, {"stone", 1}}});
  CHECK(send(Build{east, "stone"}, ada) == "cancelled: you cannot build with that");
  CHECK(send(Build{{48, 40}, "wall"}, ada) == "cancelled: that is out of reach");
  CHECK(send(Build{{42, 40}, "wall"}, ada) == "cancelled: that is too near the beacon");
  CHECK(send(Build{{44, 43}, "wall"}, ada) == "cancelled: somebody is in the way");
  CHECK(send(Build{east, "wall"}, ada));
  CHECK(send(Build{east, "wall"}, ada) == "cancelled: build on open grass");
  CHECK(tile(east) == Tile::wall);
  CHECK(bag_of(ada) == Items{{"wall", 1}, {"stone", 1}});
}

TEST_CASE_METHOD(Island, "outpost: crafting takes its recipe at once, and then its time") {
  world().set(ada, Bag{{{"wood", 3}}});
  CHECK(send(Craft{"wood"}, ada) == "cancelled: there is no such recipe");
  CHECK(send(Craft{"pickaxe"}, ada) == "cancelled: not enough stone");
  CHECK(bag_of(ada) == Items{{"wood", 3}});
  world().set(ada, Bag{{{"wood", 3}, {"stone", 2}}});
  CHECK(send(Craft{"pickaxe"}, ada));
  CHECK(send(Craft{"torch"}, ada) == "cancelled: you are already crafting");
  advance(2.9s);
  CHECK(bag_of(ada) == Items{{"wood", 1}});
  restart();
  advance(0.1s);
  CHECK(bag_of(ada) == Items{{"wood", 1}, {"pickaxe", 1}});

  lay(east, Tile::rock);
  send(Dig{east}, ada);
  send(Dig{east}, ada);
  CHECK(tile(east) == Tile::grass);
}

TEST_CASE_METHOD(Island, "outpost: a new item table changes the game, and a bad one is rejected") {
  const std::string table = "name,needs,seconds,damage,digging,healing,about\r\nwood,,0,0,0,0,\r\n";
  CHECK_THROWS_WITH(set_asset("items.csv", "wood,,0,0,0,0,"), Contains("first line"));
  CHECK_THROWS_WITH(set_asset("items.csv", table + "pie,-1 wood,0,0,0,0,"), Contains("\"-1\""));
  CHECK_THROWS_WITH(set_asset("items.csv", table + "pie,1 ham,0,0,0,0,"), Contains("1 ham"));
  CHECK_THROWS_WITH(set_asset("items.csv", table + "wood,,0,0,0,0,"), Contains("of its own"));
  set_asset("items.csv", table + "pie,1 wood,0,0,0,60,Dry, but filling\r\n\r\n");
  world().set(ada, Bag{{{"wood", 2}}});
  CHECK(send(Craft{"pie"}, ada));
  advance(1s);
  CHECK(world().resource<Catalog>().items.at(1).about == "Dry, but filling");
  CHECK(send(Eat{"pie"}, ada) == "cancelled: you are not hurt");
  world().set(ada, Health{10});
  CHECK(send(Eat{"wood"}, ada) == "cancelled: you cannot eat that");
  CHECK(send(Eat{"pie"}, ada));
  CHECK(health_of(ada) == 70);
}

TEST_CASE_METHOD(Island, "outpost: a trade happens whole, once, and on the terms that were seen") {
  const Stack wood{"wood", 3};
  const Stack iron{"iron", 1};
  world().set(ada, Bag{{{"wood", 3}}});
  world().set(bo, Bag{{{"iron", 2}}});
  CHECK_THAT(send(Propose{bo, Stack{"wood", -3}, iron}, ada).text(), Contains("1 to 999"));
  CHECK(send(Propose{bo, wood, Stack{"gold"}}, ada) == "cancelled: there is no such item");
  CHECK(send(Propose{bo, Stack{"wood", 4}, iron}, ada) == "cancelled: not enough wood");
  CHECK(!send(Propose{ada, wood, iron}, ada));
  CHECK(send(Propose{chunk_at(here), wood, iron}, ada) == "cancelled: stand nearer to trade");

  CHECK(send(Propose{bo, Stack{"wood", 1}, iron}, ada));
  CHECK(send(Accept{ada, wood, iron}, bo) == "cancelled: the offer has changed");
  CHECK(send(Decline{ada}, bo));
  CHECK(!world().has<Offer>(ada));
  CHECK(send(Propose{bo, wood, iron}, ada));
  const Entity cy = join("3", "Cy");
  CHECK(send(Accept{ada, wood, iron}, cy) == "cancelled: there is no such offer");
  CHECK(send(Decline{ada}, cy) == "cancelled: there is no such offer");

  world().set(ada, Bag{{{"wood", 2}}});
  CHECK(send(Accept{ada, wood, iron}, bo) == "cancelled: not enough wood");
  CHECK(bag_of(bo) == Items{{"iron", 2}});
  world().set(ada, Bag{{{"wood", 6}}});
  put(bo, center_of({30, 40}));
  CHECK(send(Accept{ada, wood, iron}, bo) == "cancelled: stand nearer to trade");
  put(bo, center_of(east));
  CHECK(send(Accept{ada, wood, iron}, bo));
  CHECK(send(Accept{ada, wood, iron}, bo) == "cancelled: there is no such offer");
  CHECK(bag_of(ada) == Items{{"wood", 3}, {"iron", 1}});
  CHECK(bag_of(bo) == Items{{"wood", 3}, {"iron", 1}});
}

}  // namespace
}  // namespace outpost::test
