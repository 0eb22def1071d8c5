#include "sim.hpp"

namespace orrery::test {

TEST_CASE_METHOD(Sim, "with, without and exactly choose by table and sparse components") {
  const Entity bare = world.spawn();
  const Entity plain = world.spawn(Health{});
  const Entity stunned = world.spawn(Health{}, Stun{});
  const Entity frozen = world.spawn(Health{}, Frozen{});
  CHECK(world.query().count() == 4);
  CHECK(world.query().with<Health>().entities() == Entities{plain, stunned, frozen});
  CHECK(world.query().with<Health, Stun>().entities() == Entities{stunned});
  CHECK(world.query().without<Frozen, Stun>().entities() == Entities{bare, plain});
  CHECK(world.query().with("Health").without("Stun").entities() == Entities{plain, frozen});
  CHECK(world.query().exactly<Health>().entities() == Entities{plain, stunned});
  CHECK(world.query().exactly<Stun, Health>().entities() == Entities{stunned});
  CHECK(world.query().exactly<>().entities() == Entities{bare});
}

TEST_CASE_METHOD(Sim, "a reference requires a component, and a pointer makes it optional") {
  const Entity full = world.spawn(Health{1}, Position{{2}}, Stun{3});
  const Entity plain = world.spawn(Health{4});
  world.spawn(Position{}, Stun{});
  world.query().each([](Health& health, Position* position, Stun* stun) {
    if (position != nullptr) health.current += static_cast<int>(position->at.x++) * 10;
    if (stun != nullptr) health.current += stun->ticks++ * 100;
    health.max = 0;
  });
  CHECK(world.get<Health>(full).current == 321);
  CHECK(world.get<Position>(full).at.x == 3);
  CHECK(world.get<Stun>(full).ticks == 4);
  CHECK(world.get<Health>(plain).current == 4);
  CHECK(world.get<Health>(plain).max == 0);
  CHECK_FALSE(world.has<Position>(plain));
}

TEST_CASE_METHOD(Sim, "predicates choose rows by value, and require what they read") {
  const Entities e = spawn_numbered(several_chunks);
  world.spawn(Frozen{});
  auto query = world.query()
                   .where([](const Health& health, const Score& score) {
                     return health.current % 1000 == score.points;
                   })
                   .where([](const Stun* stun) { return stun == nullptr; });
  world.set(e[1010], Stun{});
  CHECK(query.entities() == Entities{e[10], e[2010]});
  world.resource<Score>().points = 999;
  CHECK(query.count() == 3);
}

TEST_CASE_METHOD(Sim, "a kept query finds new archetypes, in order of creation, chunk and row") {
  auto query = world.query().with<Health>();
  CHECK(query.count() == 0);
  const Entity first = world.spawn(Health{}, Frozen{});
  CHECK(query.count() == 1);
  Entities expected = spawn_numbered(several_chunks);
  expected.insert(expected.begin(), {first, world.spawn(Health{}, Frozen{})});
  expected.push_back(world.spawn(Gear{}, Health{}));
  CHECK(query.entities() == expected);

  Entities looped;
  query.each([&](Entity entity) { looped.push_back(entity); });
  CHECK(looped == expected);
}

TEST_CASE_METHOD(Sim, "a filter added to a query that has run takes effect") {
  world.spawn(Health{});
  const Entity frozen = world.spawn(Health{}, Frozen{});
  auto query = world.query().with<Health>();
  CHECK(query.count() == 2);
  CHECK(query.with<Frozen>().entities() == Entities{frozen});
}

TEST_CASE_METHOD(Sim, "a filter refuses a type of the wrong kind") {
  world.define<Score, Likes>();
  CHECK_REFUSED(invalid_argument, "Score", world.query().with("Score"));
  CHECK_REFUSED(invalid_argument, "Likes", world.query().changed("Likes"));
}

TEST_CASE_METHOD(Sim, "in a loop, spawns, despawns and table moves wait for its end") {
  const Entities e = spawn_numbered(3);
  Entities visited;
  Entity born;
  world.query().each([&](Entity entity, Health& health) {
    visited.push_back(entity);
    health.max = 7;
    if (entity != e[0]) return;
    born = world.spawn(Health{});
    world.set(born, Frozen{}, Stun{5});
    world.set(e[0], Frozen{});
    world.despawn(e[1]);
    world.remove<Health>(e[2]);
    CHECK_FALSE(world.alive(born));
    CHECK_FALSE(world.has<Frozen>(e[0]));
    CHECK(world.alive(e[1]));
  });
  CHECK(visited == e);
  CHECK(sorted(world.query().with<Health, Frozen>().entities()) == Entities{e[0], born});
  CHECK(world.get<Health>(e[0]).max == 7);
  CHECK(world.get<Stun>(born).ticks == 5);
  CHECK_FALSE(world.alive(e[1]));
  CHECK_FALSE(world.has<Health>(e[2]));
}

TEST_CASE_METHOD(Sim, "in a loop, sparse adds and removes are immediate and safe") {
  const Entities e = spawn_numbered(4);
  for (const Entity entity : e) world.set(entity, Name{long_text(1)});
  Entities visited;
  world.query().each([&](Entity entity, Name& name) {
    visited.push_back(entity);
    name.text += "!";
    world.set(entity, Stun{});
    CHECK(world.has<Stun>(entity));
    if (entity != e[0]) return;
    world.remove<Name>(e[0]);
    world.remove<Name>(e[2]);
    CHECK_FALSE(world.has<Name>(e[0]));
  });
  CHECK(visited == Entities{e[0], e[1], e[3]});
  CHECK(world.query().with<Name>().entities() == Entities{e[1], e[3]});
  CHECK(world.get<Name>(e[3]).text == long_text(1) + "!");
}

TEST_CASE_METHOD(Sim,
                 "in a loop, a write through the world is not undone by storing the current row") {
  const Entities e = spawn_numbered(2);
  world.query().each([&](Entity entity, Health& health) {
    if (entity == e[0]) {
      world.set(e[0], Health{50});
      world.set(e[1], Health{60});
    }
    health.max = health.current;
  });
  CHECK(world.get<Health>(e[0]).current == 50);
  CHECK(world.get<Health>(e[1]).max == 60);
}

TEST_CASE_METHOD(
    Sim, "writing a field both through the loop's reference and through the world is an error") {
  const Entity entity = world.spawn(Health{1});
  const auto add_ten = [](Health& health) { health.current += 10; };
  SECTION("through the world") {
    CHECK_REFUSED(failed_precondition, "Health lost", world.query().each([&](Health& health) {
      ++health.current;
      world.modify<Health>(entity, add_ten);
    }));
  }
  SECTION("by a look-up beside a second query") {
    app.system("twice").run([&](Lookup<Health> lookup, Select<Health> select) {
      select.each([&](Health& health) {
        ++health.current;
        lookup.modify(entity, add_ten);
      });
    });
    tick();
    CHECK_THAT(take_faults().at(0), StartsWith("system twice: a field of Health"));
  }
  CHECK(world.get<Health>(entity).current == 11);
}

TEST_CASE_METHOD(Sim, "in a loop, changes to one component apply in the order they were made") {
  const Entity replaced = world.spawn(Health{1});
  const Entity undone = world.spawn();
  world.query().with<Health>().each([&] {
    world.remove<Health>(replaced);
    world.set(replaced, Health{2});
    world.set(undone, Health{3});
    world.remove<Health>(undone);
  });
  CHECK(world.get<Health>(replaced).current == 2);
  CHECK_FALSE(world.has<Health>(undone));
}

TEST_CASE_METHOD(Sim, "loops nest, and their changes wait for the outermost") {
  spawn_numbered(3);
  auto query = world.query().with<Health>();
  int pairs = 0;
  query.each([&](Entity) {
    query.each([&](Entity inner) {
      ++pairs;
      world.despawn(inner);
    });
  });
  CHECK(pairs == 9);
  CHECK(world.size() == 0);
}

TEST_CASE_METHOD(Sim, "a loop that throws keeps its earlier rows, and leaves the world usable") {
  const Entities e = spawn_numbered(3);
  const auto fail_at_second = [&](Entity entity, Health& health) {
    health.max = 1;
    if (entity == e[1]) throw std::runtime_error("stop");
    world.set(entity, Frozen{});
  };
  CHECK_THROWS_WITH(world.query().each(fail_at_second), "stop");
  CHECK(world.get<Health>(e[0]).max == 1);
  CHECK(world.has<Frozen>(e[0]));
  CHECK(world.get<Health>(e[1]).max == 100);
  CHECK(world.alive(world.spawn()));
}

TEST_CASE_METHOD(Sim, "a for loop changes the world at once, and skips entities that have died") {
  const Entities e = spawn_numbered(3);
  Entities visited;
  for (const Entity entity : world.query().with<Health>()) {
    visited.push_back(entity);
    world.despawn(e[1]);
    CHECK(world.alive(world.spawn(Health{})));
  }
  CHECK(visited == Entities{e[0], e[2]});
}

}  // namespace orrery::test
