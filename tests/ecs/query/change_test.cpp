#include <cmath>

#include "sim.hpp"
#include "world/world_core.hpp"

namespace orrery::test {

TEST_CASE_METHOD(Sim, "a reader first sees everything, then each change once") {
  const Entities e = spawn_numbered(several_chunks);
  auto changed = world.query().changed<Health>();
  CHECK(changed.entities() == e);
  CHECK(changed.entities().empty());

  world.set(e[5], Health{-1});
  world.set(e[5], Health{-2});
  world.set(e[6], Health{6});
  world.modify<Health>(e[2000], [](Health& health) { ++health.max; });
  world.set_many({&e[2001], 1}, Patch(world.type<Health>()).set(1, 3));
  world.set_many({&e[2002], 1}, Patch(world.type<Health>()).set(1, 100));
  CHECK(changed.count() == 3);
  CHECK(changed.entities() == Entities{e[5], e[2000], e[2001]});
  CHECK(changed.count() == 0);
}

TEST_CASE_METHOD(Sim, "each reader has its own change cursor, which its copies share") {
  const Entities e = spawn_numbered(2);
  auto eager = world.query().changed<Health>();
  auto lazy = world.query().changed("Health");
  CHECK(eager.entities() == lazy.entities());
  world.set(e[0], Health{});
  CHECK(eager.entities() == Entities{e[0]});
  world.set(e[1], Health{});
  CHECK(Query(eager).entities() == Entities{e[1]});
  CHECK(eager.count() == 0);
  CHECK(lazy.entities() == e);
}

TEMPLATE_TEST_CASE("the added filter sees only additions, and the changed filter sees them too", "",
                   Health, Stun) {
  World world;
  const Entity old = world.spawn(TestType{1});
  const Entity again = world.spawn(TestType{1});
  const Entity bare = world.spawn();
  auto added = world.query().added<TestType>();
  auto changed = world.query().changed<TestType>();
  CHECK(added.entities() == Entities{old, again});
  CHECK(changed.entities() == Entities{old, again});

  world.set(old, TestType{2});
  world.remove<TestType>(again);
  world.set(again, TestType{1});
  world.set(bare, TestType{});
  CHECK(sorted(added.entities()) == Entities{again, bare});
  CHECK(sorted(changed.entities()) == Entities{old, again, bare});
  CHECK(added.count() == 0);
}

TEST_CASE_METHOD(Sim, "a change survives archetype moves, and a move does not count as a change") {
  const Entities e = spawn_numbered(several_chunks);
  auto changed = world.query().changed<Health>();
  auto added = world.query().added<Health>();
  CHECK(changed.entities() == added.entities());
  world.set(e.back(), Health{});
  world.despawn(e[0]);
  world.set(e[1], Health{});
  world.set(e[1], Frozen{});
  world.set(e[2], Frozen{});
  CHECK(changed.entities() == Entities{e.back(), e[1]});
  CHECK(added.count() == 0);
}

TEST_CASE("each marks only the rows whose bits changed") {
  Sim sim(GENERATE(1, 4));
  World& world = sim.world;
  const Entities e = sim.spawn_numbered(several_chunks);
  for (const Entity entity : e) world.set(entity, Position{{0, std::nanf("")}}, Name{"ann"});
  auto moved = world.query().changed<Position>();
  auto renamed = world.query().changed<Name>();
  CHECK(moved.entities() == renamed.entities());
  sim.app.system("write").each([](Health& health, Position& position, Name& name) {
    position.at.x = health.current % 1000 == 1 ? -0.F : 0.F;
    name.text = health.current == 2 ? "bob" : "ann";
    ++health.max;
  });
  sim.tick();
  CHECK(moved.entities() == Entities{e[1], e[1001], e[2001]});
  CHECK(renamed.entities() == Entities{e[2]});
  sim.tick();
  CHECK(moved.count() + renamed.count() == 0);
}

TEST_CASE_METHOD(Sim, "taking a writable span marks its rows, and no others") {
  const Entities e = spawn_numbered(3);
  world.set(e[2], Stun{});
  world.spawn(Health{}, Frozen{});
  auto changed = world.query().changed<Health>();
  CHECK(changed.entities().size() == 4);
  app.system("take").without<Frozen, Stun>().each_chunk(
      [](Columns<Health> health) { static_cast<void>(health.field(&Health::max)); });
  app.system("look").each_chunk(
      [](Columns<const Health> health) { static_cast<void>(health.field(&Health::max)); });
  tick();
  CHECK(changed.entities() == Entities{e[0], e[1]});
}

TEST_CASE_METHOD(Sim, "writes by look-up, second query, loop and command are all seen") {
  const Entities e = spawn_numbered(5);
  auto changed = world.query().changed<Health>();
  CHECK(changed.entities() == e);
  const auto bump = [](int which) {
    return [which](Health& health) { health.max += health.current == which ? 1 : 0; };
  };
  app.system("write").run([&](Lookup<Health> lookup, Commands commands) {
    lookup.modify(e[0], bump(0));
    lookup.modify(e[4], bump(0));
    commands.set(e[1], Health{});
  });
  app.system("select").after("write").run([&](Select<Health> all) { all.each(bump(2)); });
  tick();
  world.query().each(bump(3));
  CHECK(changed.entities() == Entities{e[0], e[1], e[2], e[3]});
}

TEST_CASE_METHOD(Sim, "a changed reader sees each write once, whatever its order or rate") {
  spawn_numbered(12);
  app.system("write").each([](Health& health, const Tick& now) {
    if (health.current == static_cast<int>(now.number)) health.max = 0;
  });
  std::map<std::string, Numbers> seen;
  const auto reader = [&](const std::string& name) {
    return app.system(name).changed<Health>().each(
        [&log = seen[name]](const Health& health, const Tick& now) {
          if (health.max == 0) log.push_back(static_cast<int>(now.number) * 100 + health.current);
        });
  };
  reader("after");
  reader("before").before("write");
  reader("fifth").every_ticks(5);
  tick(3);
  CHECK(seen["after"] == Numbers{101, 202, 303});
  CHECK(seen["before"] == Numbers{201, 302});
  tick(7);
  CHECK(seen["fifth"] == Numbers{501, 502, 503, 504, 505, 1006, 1007, 1008, 1009, 1010});
}

TEST_CASE_METHOD(Sim, "a reader that was disabled sees what changed meanwhile") {
  const Entities e = spawn_numbered(3);
  Entities seen;
  app.system("look").changed<Health>().each([&](Entity entity) { seen.push_back(entity); });
  tick();
  app.set_enabled("look", false);
  world.set(e[1], Health{});
  tick(3);
  app.set_enabled("look", true);
  tick(2);
  CHECK(seen == Entities{e[0], e[1], e[2], e[1]});
}

TEST_CASE_METHOD(Sim, "a system's changed filter does not see its own writes") {
  const Entity entity = world.spawn(Health{0});
  app.system("react").changed<Health>().each([](Health& health) { ++health.current; });
  tick(3);
  CHECK(world.get<Health>(entity).current == 1);
  world.set(entity, Health{10});
  tick(3);
  CHECK(world.get<Health>(entity).current == 11);
}

TEMPLATE_TEST_CASE("no change is missed or repeated as change ticks pass 2^32", "", Health, Stun) {
  Sim sim;
  World& world = sim.world;
  const Entities e = world.spawn_many(60, [](std::size_t) { return TestType{0}; });
  Entities seen;
  sim.app.system("look").changed<TestType>().each([&](Entity entity) { seen.push_back(entity); });
  auto asleep = world.query().changed<TestType>();
  auto added = world.query().added<TestType>();
  sim.tick();
  CHECK(asleep.entities() == added.entities());
  world.set(e[0], TestType{1});
  sim.tick();

  detail::WorldCore::of(world).storage.clock.skip_to(UINT32_MAX - 20);
  for (std::size_t i = 1; i < 50; ++i) {
    seen.clear();
    world.set(e[i], TestType{1});
    sim.tick();
    REQUIRE(seen == Entities{e[i]});
  }
  CHECK(asleep.entities() == Entities(e.begin(), e.begin() + 50));
  CHECK(added.count() == 0);
  CHECK(world.query().changed<TestType>().count() == 60);
}

}  // namespace orrery::test
