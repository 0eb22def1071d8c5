#include "town.hpp"

namespace orrery::test {
namespace {

struct Rating {
  float stars = 0;
  Entity holder;
};
ORRERY_SPARSE_COMPONENT(Rating, stars, holder);

struct Profile {
  Account account;
  Purse purse;
};
ORRERY_BUNDLE(Profile, account, purse);

}  // namespace

TEST_CASE("an index gives finds, ranges and tops, with ties in the order of ids") {
  World world;
  Entities e;
  for (const std::int64_t gold : {5, -3, 9, 5, 0}) e.push_back(world.spawn(Purse{gold}));
  world.index<&Purse::gold>();
  CHECK(world.find<&Purse::gold>(5) == e[0]);
  CHECK(world.find<&Purse::gold>(6) == Entity{});
  CHECK(world.find_all<&Purse::gold>(5) == Entities{e[0], e[3]});
  CHECK(world.range<&Purse::gold>(-3, 5) == Entities{e[1], e[4], e[0], e[3]});
  CHECK(world.range<&Purse::gold>(-2, 100, 2) == Entities{e[4], e[0]});
  CHECK(world.top<&Purse::gold>(3) == Entities{e[2], e[0], e[3]});
  CHECK(world.bottom<&Purse::gold>(2) == Entities{e[1], e[4]});

  world.despawn(e[0]);
  world.remove<Purse>(e[2]);
  world.set(e[1], Purse{7});
  CHECK(world.find<&Purse::gold>(5) == e[3]);
  CHECK(world.top<&Purse::gold>(9) == Entities{e[1], e[3], e[4]});
  CHECK_REFUSED(invalid_argument, "Health.max no index", world.find<&Health::max>(1));
}

TEST_CASE("an index orders floats as they compare, and a null handle need not be unique") {
  World world;
  world.index<&Rating::stars>();
  world.unique_index<&Rating::holder>();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Entities e;
  for (const float stars : {0.0F, -0.0F, std::nanf(""), -1.5F, infinity, -2.5F}) {
    e.push_back(world.spawn(Rating{stars}));
  }
  CHECK(world.top<&Rating::stars>(9) == Entities{e[4], e[0], e[1], e[3], e[5]});
  CHECK(!world.find<&Rating::stars>(std::nanf("")));
  world.set(e[0], Rating{0, e[1]});
  CHECK_REFUSED(already_exists, "Rating.holder", world.set(e[2], Rating{0, e[1]}));
}

TEST_CASE("a write that would break uniqueness is refused whole") {
  Town town;
  World& world = town.world;
  const Entities both{town.open("ann"), town.open("bob")};
  const std::uint64_t before = world.hash();
  CHECK_REFUSED(already_exists, "Account.name \"ann\" taken", town.open("ann"));
  CHECK_REFUSED(already_exists, "taken", world.set(both[1], Profile{{"ann"}, {5}}));
  CHECK_REFUSED(already_exists, "two entities",
                world.spawn_many(2, [](std::size_t) { return Account{"cy"}; }));
  CHECK_REFUSED(failed_precondition, "unique in place", world.query().each([](Account&) {}));
  CHECK(world.hash() == before);

  Column swapped(FieldType::string, 2);
  swapped.set(0, std::string("bob"));
  swapped.set(1, std::string("ann"));
  world.set_many(both, Patch(world.type<Account>()).set(0, swapped));
  CHECK(world.find<&Account::name>("ann") == both[1]);
}

TEST_CASE("of two handlers that take one name in a tick, the first succeeds") {
  Town town;
  const auto take = [](Transaction& tx) { tx.spawn(Account{"ann"}); };
  const Receipt first = town.queue(take);
  const Receipt second = town.queue(take);
  town.tick();
  CHECK(verdict_of(first).outcome == Outcome::accepted);
  CHECK(verdict_of(second).outcome == Outcome::failed);
  CHECK(town.world.size() == 1);
  CHECK(town.take_faults().size() == 1);
}

TEST_CASE("a command that would break uniqueness is dropped, and fails its input") {
  Town town;
  const Entity old = town.open("old");
  town.app.system("admit").run([&](Events<Join> joins, Commands commands) {
    for (const auto& join : joins) {
      join.sender() ? commands.set(join.sender(), Account{join->name})
                    : static_cast<void>(commands.spawn(Account{join->name}));
    }
  });
  const std::vector<Receipt> receipts{town.world.emit_tracked(Join{"ann"}),
                                      town.world.emit_tracked(Join{"ann"}),
                                      town.world.emit_tracked(Join{"ann"}, old)};
  town.tick();
  CHECK(verdict_of(receipts[0]).outcome == Outcome::accepted);
  CHECK(verdict_of(receipts[1]).outcome == Outcome::failed);
  CHECK(verdict_of(receipts[2]).outcome == Outcome::failed);
  CHECK(town.world.size() == 2);
  CHECK(town.world.get<Account>(old).name == "old");
  CHECK(town.take_faults().size() == 1);
}

TEST_CASE("a system that writes a uniquely indexed component in place is an error") {
  Town town;
  SECTION("in its row") {
    town.app.system("rename").each([](Account&) {});
  }
  SECTION("by a look-up") {
    town.app.system("rename").run([](Lookup<Account>) {});
  }
  CHECK_REFUSED(invalid_argument, "rename Account.name unique Commands", town.app.check());
}

TEST_CASE("a system reads an index as parallel systems have just left it") {
  Sim sim(2);
  const Entities e = sim.spawn_numbered(several_chunks);
  sim.app.index<&Health::current>();
  Entities leaders;
  sim.app.system("rank").run(
      [&](FieldIndex<&Health::current> index) { leaders.push_back(index.top(1).at(0)); });
  sim.app.system("flip").each([](Health& health) { health.current = -health.current; });
  sim.tick(2);
  CHECK(leaders == Entities{e.front(), e.back()});
}

TEST_CASE("an index follows a loop on the world row by row") {
  Sim sim;
  const Entities e = sim.spawn_numbered(3);
  sim.app.index<&Health::current>();
  Numbers raised;
  sim.world.query().each([&](Health& health) {
    raised.push_back(static_cast<int>(sim.world.find_all<&Health::current>(50).size()));
    health.current = 50;
  });
  CHECK(raised == Numbers{0, 1, 2});
}

TEST_CASE("a selector gives the same rows in the same order with an index as without") {
  World plain;
  World indexed;
  indexed.index<&Health::current>();
  const auto select = [](const World& world, Comparison::Op op, int value) {
    const FieldRef field = world.field("Health.current");
    return world.select({.where = {{field, op, value}, {field, Comparison::Op::greater, 1}}});
  };
  for (World* world : {&plain, &indexed}) {
    for (int i = 0; i < 200; ++i) {
      const Entity entity = world->spawn(Health{i * 7 % 50});
      if (i % 3 == 0) world->set(entity, Frozen{});
    }
  }
  for (int op = 0; op <= static_cast<int>(Comparison::Op::greater_equal); ++op) {
    for (const int value : {0, 3, 25, 48, 60}) {
      CHECK(select(indexed, Comparison::Op(op), value) == select(plain, Comparison::Op(op), value));
    }
  }
}

TEST_CASE(
    "a new unique index refuses a stored world with duplicates, unless an upgrade mends them") {
  Sim before;
  before.app.add_plugin({.name = "town", .build = [](App&) {}, .version = "1"});
  for (int i = 0; i < 3; ++i) before.world.spawn(Account{"ann"});

  Town strict;
  CHECK_REFUSED(failed_precondition, "Account.name \"ann\" upgrade",
                save_and_restore(before, strict));

  Town mending;
  const auto build = [](App& app) {
    app.on_upgrade([](World& world, const Upgrade&) {
      for (const Entity twin : world.find_all<&Account::name>("ann")) {
        if (twin.index() != 0) world.set(twin, Account{std::to_string(twin.index())});
      }
    });
  };
  mending.app.add_plugin({.name = "town", .build = build, .version = "2"});
  save_and_restore(before, mending);
  CHECK(mending.world.find<&Account::name>("2").index() == 2);
}

}  // namespace orrery::test
