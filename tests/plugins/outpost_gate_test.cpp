#include "outpost_fixture.hpp"

namespace outpost::test {
namespace {

/// Ada has just joined the north, and stands in its gate.
struct TwoIslands {
  TwoIslands() { enter_gate(north, ada); }

  static TestOptions options(const char* name, const char* other) {
    TestOptions made = options_with({{"bots", "0"}, {"gate_to", other}});
    made.world_name = name;
    return made;
  }
  static TestVerdictOf<Connect> log_in(TestGame& game, const std::string& account) {
    return game.send(Connect{account, true, {}});
  }
  static void enter_gate(TestGame& game, Entity character) {
    game.world().set(character, Destination{center_of(gate_cell)});
  }
  static Entity character_of(TestGame& game, const std::string& account) {
    return game.world().find<&Account::id>(account);
  }
  /// Adds the text of each later event of a type to `heard`.
  template <class Event, class Text>
  void listen(TestGame& game, Text text) {
    game.world().on_event<Event>(
        "listen", [this, text](World&, const Event& event) { heard.push_back(text(event)); });
  }
  void exchange() { settle({north, south}); }

  std::vector<std::string> heard;
  TestGame north{OUTPOST_FILE, options("north", "south")};
  TestGame south{OUTPOST_FILE, options("south", "north")};
  Entity ada = log_in(north, "ada").reply().entity;
};

TEST_CASE_METHOD(Island, "outpost: a world on its own has no gate") {
  put(ada, center_of(gate_cell));
  CHECK(tile(gate_cell) == Tile::grass);
  CHECK(send(Travel{}, ada) == "cancelled: stand in the gate");
}

TEST_CASE_METHOD(TwoIslands, "outpost: the gate takes a character with its bag, name and craft") {
  north.world().set(ada, Name{"Ada"}, Bag{{{"iron", 7}, {"stone", 1}}});
  REQUIRE(north.send(Craft{"wall"}, ada));
  REQUIRE(north.send(Travel{}, ada));
  exchange();
  CHECK(!character_of(north, "ada"));
  const Entity arrived = south.world().find<&Name::text>("Ada");
  REQUIRE(arrived);
  south.advance(10s);
  CHECK(south.world().get<Bag>(arrived).items["iron"] == 7);
  CHECK(south.world().get<Bag>(arrived).items["wall"] > 0);
  CHECK(south.send(Travel{}, arrived) == "cancelled: stand in the gate");
}

TEST_CASE_METHOD(TwoIslands, "outpost: a login finds the one character, wherever that is") {
  CHECK(log_in(south, "ada").reply().world == "north");
  CHECK(log_in(south, "new").reply().world == "north");
  north.queue(Travel{}, ada);
  CHECK(north.send(Disconnect{"ada"}, ada));
  CHECK(log_in(north, "ada") == "cancelled: your character is still in the gate");
  exchange();
  north.restart();
  CHECK(log_in(north, "ada").reply().world == "south");
  const Entity there = log_in(south, "ada").reply().entity;
  REQUIRE(there);

  enter_gate(south, there);
  REQUIRE(south.send(Travel{}, there));
  exchange();
  CHECK(log_in(south, "ada").reply().world == "north");
  CHECK(log_in(north, "ada").reply().entity == character_of(north, "ada"));
  CHECK(north.world().query().with<Account>().count() == 1);
  CHECK(north.world().query().with<Traveller>().count() == 0);
  CHECK(south.world().query().with<Account>().count() == 0);
}

TEST_CASE_METHOD(TwoIslands, "outpost: a traveller's name is kept free at home") {
  REQUIRE(north.send(Travel{}, ada));
  exchange();
  const Entity bo = log_in(north, "bo").reply().entity;
  CHECK(north.world().get<Name>(bo).text == "Settler 1");
  CHECK(north.send(Rename{"Settler"}, bo) == "cancelled: that name is taken");
}

TEST_CASE_METHOD(TwoIslands, "outpost: a character that is turned back is whole, and told why") {
  listen<TurnedBack>(north, [](const TurnedBack& event) { return event.reason; });
  south.world().spawn(Name{"Settler"});
  REQUIRE(north.send(Travel{}, ada));
  exchange();
  north.tick();
  CHECK(heard == std::vector<std::string>{"south turned you back: somebody there has your name"});
  CHECK(north.world().get<Bag>(ada).items == Items{{"torch", 2}, {"wall", 4}});
  REQUIRE(north.send(Rename{"Ada"}, ada));
  REQUIRE(north.send(Travel{}, ada));
  exchange();
  CHECK(character_of(south, "ada"));
}

TEST_CASE_METHOD(TwoIslands, "outpost: chat crosses once, and goes on while a world is down") {
  const auto line = [](const Said& said) { return said.world + ": " + said.text; };
  listen<Said>(north, line);
  listen<Said>(south, line);
  REQUIRE(north.send(Say{"hello"}, ada));
  exchange();
  exchange();
  CHECK(heard == std::vector<std::string>{": hello", "north: hello"});

  for (int i = 0; i < 40; ++i) {
    north.world().set(ada, Allowance{});
    REQUIRE(north.send(Say{"anybody?"}, ada));
  }
  north.tick();
  CHECK(heard.size() == 42);
  CHECK(north.world().unanswered("south") == 32);
  CHECK(north.send(Travel{}, ada) == "cancelled: south does not answer");
  exchange();
  CHECK(north.send(Travel{}, ada));
}

}  // namespace
}  // namespace outpost::test
