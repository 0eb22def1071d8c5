#include "sim.hpp"

namespace orrery::test {
namespace {

struct Veteran {
  Character character;
  Health health{500, 500};
  Body body{{{1, 2}}};
};
ORRERY_BUNDLE(Veteran, character, health, body);

struct Nothing {};
ORRERY_BUNDLE(Nothing);

struct Mover : Accessor<Body> {
  void step() const {
    modify<Position>([&](Position& position) { position.at.x += get<Velocity>().linear.x; });
  }
};

}  // namespace

TEST_CASE_METHOD(Sim, "a nested bundle spawns in one step") {
  const std::size_t archetypes = world.stats().archetypes;
  const Entity entity = world.spawn(Character{.body = {.velocity = {{3, 4}}}}, Frozen{});
  CHECK(world.stats().archetypes == archetypes + 1);
  CHECK(world.types_of(entity).size() == 5);
  CHECK(world.get<Velocity>(entity).linear.y == 4);
  CHECK(world.get<Health>(entity).max == 80);
  CHECK(world.get<Name>(entity).text == "nameless");
}

TEST_CASE_METHOD(Sim, "an empty bundle stands for no component") {
  const Entity entity = world.spawn(Nothing{});
  world.set(entity, Nothing{});
  world.remove<Nothing>(entity);
  CHECK(world.alive(entity));
  CHECK(world.types_of(entity).empty());
}

TEST_CASE_METHOD(Sim, "a bundle is set, removed and matched as its components") {
  const Entity entity = world.spawn(Health{1}, Frozen{});
  world.spawn(Body{}, Health{});
  world.set(entity, Character{});
  CHECK(world.get<Health>(entity).current == 80);
  CHECK(world.query().with<Character>().entities() == Entities{entity});
  world.remove<Character>(entity);
  CHECK(world.types_of(entity) == std::vector{&world.type<Frozen>()});
}

TEST_CASE_METHOD(Sim, "where a component occurs twice the later one wins, and is added once") {
  Numbers added;
  world.on_add<Health>("log",
                       [&](World&, const Change<Health>& add) { added.push_back(add.value.max); });
  CHECK(world.get<Position>(world.spawn(Veteran{})).at.y == 2);
  world.spawn(Health{1, 1}, Character{});
  CHECK(world.get<Name>(world.spawn(Character{}, Health{2, 2}, Name{"ann"})).text == "ann");
  world.spawn_many(1, [](std::size_t) { return Veteran{}; });
  world.set(world.spawn(), Health{3, 3}, Health{4, 4});
  app.system("spawn").run([](Commands commands) { commands.spawn(Veteran{}, Health{5, 5}); });
  tick();
  CHECK(added == Numbers{500, 80, 2, 500, 4, 5});
  CHECK(world.stats().sparse_components == 5);
  CHECK(world.spawn().index() == 6);
}

TEST_CASE_METHOD(Sim, "a defined bundle is known by name, with its starting values") {
  world.define<Veteran, Veteran>();
  REQUIRE(world.bundles().size() == 1);
  std::vector<Patch> patches;
  for (const Value& component : world.bundle("Veteran").components) patches.emplace_back(component);
  CHECK(patches.size() == 4);
  const Entity entity = world.spawn_many(1, patches)[0];
  CHECK(world.get<Health>(entity).max == 500);
  CHECK(world.get<Name>(entity).text == "nameless");
}

TEST_CASE_METHOD(
    Sim, "an accessor query matches every entity with its components, or one exact archetype") {
  const Body moving{.velocity = {{2, 0}}};
  const Entity rock = world.spawn(moving);
  const Entity person = world.spawn(Character{moving});
  world.spawn(Position{});
  for (const Mover mover : world.query_as<Mover>()) mover.step();
  for (const Mover mover : world.query_as<Mover>().exactly<Body>()) mover.step();
  CHECK(world.get<Position>(rock).at.x == 4);
  CHECK(world.get<Position>(person).at.x == 2);
  CHECK(world.query_as<Character>().entities() == Entities{person});
}

TEST_CASE_METHOD(Sim, "an accessor reads when asked, not when made") {
  const Entity entity = world.spawn(Character{});
  const auto character = *world.query_as<const Character>().begin();
  world.set(entity, Health{1}, Name{"ann"}, Frozen{});
  CHECK(character.entity() == entity);
  CHECK(character.get<Health>().current == 1);
  CHECK(character.get<Name>().text == "ann");
}

TEST_CASE("an accessor is a parameter of a parallel system, whose writes are tracked") {
  Sim sim(4);
  const Entities entities = sim.world.spawn_many(several_chunks, [](std::size_t k) {
    return Body{.velocity = {{static_cast<float>(k % 2), 0}}};
  });
  auto moved = sim.world.query().changed<Position>();
  CHECK(moved.entities() == entities);
  sim.app.system("step").each([](Mover mover) { mover.step(); });
  sim.tick(2);
  CHECK(sim.world.get<Position>(entities.back()).at.x == 2);
  CHECK(moved.count() == several_chunks / 2);
  CHECK(sorted(sim.app.schedule()[0].writes) == Lines{"Position", "Velocity"});
}

}  // namespace orrery::test
