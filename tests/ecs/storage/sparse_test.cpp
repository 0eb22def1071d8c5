#include "sim.hpp"
#include "world/world_core.hpp"

namespace orrery::test {
namespace {

Entities spawn_named(World& world, std::size_t count) {
  return world.spawn_many(count,
                          [](std::size_t k) { return Name{long_text(static_cast<int>(k))}; });
}

/// Churns sparse components, and returns the entity order and the hash, neither of which may depend
/// on the rate of reclamation.
std::pair<Entities, std::uint64_t> churn_sparse(std::size_t reclaimed_per_tick) {
  Sim sim(1, {.reclaimed_per_tick = reclaimed_per_tick});
  Entities order;
  Random random(1);
  for (int round = 0; round < 30; ++round) {
    for (const Entity entity : spawn_named(sim.world, 20)) {
      if (random.chance(0.5F)) sim.world.set(entity, Stun{round});
    }
    for (const Entity entity : sim.world.query().with<Name>()) {
      if (random.chance(0.4F)) sim.world.despawn(entity);
    }
    sim.tick();
    for (const Entity entity : sim.world.query().with<Stun>()) order.push_back(entity);
  }
  return {order, sim.world.hash()};
}

}  // namespace

TEST_CASE_METHOD(Sim, "a sparse component changes no archetype") {
  const Entities entities = spawn_numbered(3);
  const std::size_t archetypes = world.stats().archetypes;
  world.set(entities[0], Stun{4}, Name{"ann", Bytes(3, std::byte{7})});
  world.remove<Stun>(entities[0]);
  CHECK(world.stats().archetypes == archetypes);
  CHECK(world.query().entities() == entities);
  CHECK_FALSE(world.has<Stun>(entities[0]));
  CHECK(world.get<Name>(entities[0]).icon == Bytes(3, std::byte{7}));
}

TEST_CASE_METHOD(Sim, "a sparse component keeps its address for life") {
  const Entities before = spawn_named(world, 10);
  const Entity entity = world.spawn(Name{"ann"});
  const Name* const address = world.peek<Name>(entity);
  const Entities after = spawn_named(world, several_chunks);
  world.remove_many(before, world.type<Name>());
  world.despawn_many(after);
  world.set(entity, Health{}, Name{long_text(1)});
  tick(3);
  CHECK(world.peek<Name>(entity) == address);
  CHECK(address->text == long_text(1));
}

TEST_CASE_METHOD(Sim, "a sparse component may be set from the one that it replaces") {
  const Entity entity = world.spawn(Name{long_text(1)});
  world.set(entity, *world.peek<Name>(entity));
  const Entity copy = world.spawn(*world.peek<Name>(entity));
  CHECK(world.get<Name>(entity).text == long_text(1));
  CHECK(world.get<Name>(copy).text == long_text(1));
}

TEST_CASE(
    "dead entities' sparse values vanish at once, and are destroyed a bounded number a tick") {
  Sim sim(1, {.reclaimed_per_tick = 10});
  World& world = sim.world;
  const Entities entities = spawn_named(world, 36);
  world.despawn_many({entities.data(), 35});
  CHECK(world.peek<Name>(entities[0]) == nullptr);
  CHECK(world.query().with<Name>().count() == 1);
  CHECK(world.stats().sparse_components == 36);

  for (const std::size_t left : {26, 16, 6, 1}) {
    sim.tick();
    CHECK(world.stats().sparse_components == left);
  }
  sim.tick();
  CHECK(world.stats().reclamation_epochs == 0);
  CHECK(world.get<Name>(entities[35]).text == long_text(35));
}

TEST_CASE("the bound on reclamation is shared by all stores, and each catches up") {
  World world({.reclaimed_per_tick = 4});
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 5; ++i) world.spawn(Name{}, Stun{});
  }
  const Entities entities = world.query().entities();
  for (std::size_t round = 0; round < 10; ++round) {
    world.despawn_many({&entities[round * 5], 5});
    world.reclaim();
  }
  CHECK(world.stats().sparse_components == 60);
  CHECK(world.stats().reclamation_epochs > 0);
  for (int round = 0; round < 16; ++round) world.reclaim();
  CHECK(world.stats().sparse_components == 0);
  CHECK(world.stats().reclamation_epochs == 0);
}

TEST_CASE("a slot's new owner neither inherits a sparse component nor loses its own") {
  World world({.reclaimed_per_tick = 1});
  const Entities dead = spawn_named(world, 10);
  world.despawn_many(dead);
  if (GENERATE(false, true)) world.reclaim();

  Entities owners;
  for (int i = 0; i < 10; ++i) owners.push_back(world.spawn(Health{}));
  CHECK(world.query().with<Name>().count() == 0);
  for (const Entity owner : owners) world.set(owner, Name{long_text(-1)});
  for (int round = 0; round < 20; ++round) world.reclaim();
  for (const Entity owner : owners) CHECK(world.get<Name>(owner).text == long_text(-1));
  CHECK(world.stats().sparse_components == 10);
}

TEST_CASE("no order, id or hash depends on how far reclamation has got") {
  const auto prompt = churn_sparse(10'000);
  REQUIRE(prompt.first.size() > 100);
  CHECK(churn_sparse(1) == prompt);
}

TEST_CASE("every way of counting agrees on a without filter for a sparse component") {
  Sim sim(GENERATE(1, 4));
  World& world = sim.world;
  Entities expected;
  for (const Entity entity : sim.spawn_numbered(3 * several_chunks)) {
    // Some chunks have no stunned row, some have a few, and some have nothing else.
    const bool stunned =
        entity.index() >= 6000 || (entity.index() > 3000 && entity.index() % 7 == 0);
    stunned ? world.set(entity, Stun{}) : expected.push_back(entity);
  }
  std::size_t selected = 0;
  sim.app.system("rows").without<Stun>().each(
      [](const Health&, Count<&Totals::count> count) { count.add(); });
  sim.app.system("chunks").without<Stun>().each_chunk(
      [](Columns<const Health> health, Sum<&Totals::other_count> sum) { sum.add(health.size()); });
  sim.app.system("second").run(
      [&](Select<const Health, Without<Stun>> second) { selected = second.count(); });
  sim.tick();

  Entities looped;
  world.query().without<Stun>().each([&](Entity entity) { looped.push_back(entity); });
  CHECK(looped == expected);
  CHECK(world.select({.none_of = {{&world.type<Stun>()}}}) == expected);
  CHECK(world.query().without<Stun>().count() == expected.size());
  CHECK(world.resource<Totals>().count == expected.size());
  CHECK(world.resource<Totals>().other_count == expected.size());
  CHECK(selected == expected.size());
}

TEST_CASE("when more die than can be reclaimed, epochs level off and no store starves") {
  World world({.reclaimed_per_tick = 4});
  world.define<Health, Stun, Name>();
  const Entity named = world.spawn(Name{});
  std::size_t most_epochs = 0;
  for (int round = 0; round < 1000; ++round) {
    world.despawn_many(world.spawn_many(10, [](std::size_t) { return Stun{}; }));
    world.despawn(named);
    world.reclaim();
    most_epochs = std::max(most_epochs, world.stats().reclamation_epochs);
  }
  CHECK(most_epochs <= 64);
  CHECK(detail::WorldCore::of(world).storage.sparse(world.type<Name>()).size() == 0);
}

}  // namespace orrery::test
