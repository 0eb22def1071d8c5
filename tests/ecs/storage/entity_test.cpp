#include <set>

#include "sim.hpp"
#include "world/world_core.hpp"

namespace orrery::test {

TEST_CASE_METHOD(Sim, "a new world hands out slots in order, and never the id 0") {
  CHECK_FALSE(world.alive(Entity{}));
  const Entity first = world.spawn();
  CHECK(first);
  CHECK(first.index() == 0);
  CHECK(spawn_numbered(3)[2].index() == 3);
  CHECK(world.size() == 4);
  CHECK_FALSE(world.alive(Entity{}));
}

TEST_CASE_METHOD(Sim, "a despawned entity's handle stays stale after its slot is reused") {
  const Entity stale = world.spawn(Health{1}, Stun{1});
  CHECK(world.despawn(stale));
  const Entity owner = world.spawn(Health{2}, Stun{2});
  world.relate<Likes>(owner, owner);
  REQUIRE(owner.index() == stale.index());
  const std::uint64_t before = world.hash();

  CHECK_FALSE(world.alive(stale));
  CHECK_FALSE(world.despawn(stale));
  CHECK_FALSE(world.has<Health>(stale));
  CHECK_FALSE(world.has<Stun>(stale));
  CHECK_FALSE(world.has<Likes>(stale));
  CHECK_FALSE(world.try_get<Health>(stale));
  CHECK(world.peek<Stun>(stale) == nullptr);
  CHECK_FALSE(world.relation<Likes>(stale, owner));
  CHECK_FALSE(world.relation<Likes>(owner, stale));
  CHECK(world.targets<Likes>(stale).empty());
  CHECK(world.sources<Likes>(stale).empty());
  CHECK(world.query().with<Likes>(stale).count() == 0);

  const std::string id = std::to_string(stale.id());
  CHECK_REFUSED(not_found, id, world.get<Health>(stale));
  CHECK_REFUSED(not_found, id, world.set(stale, Health{}));
  CHECK_REFUSED(not_found, id, world.set(stale, Stun{}));
  CHECK_REFUSED(not_found, id, world.remove<Health>(stale));
  CHECK_REFUSED(not_found, id, world.remove<Stun>(stale));
  CHECK_REFUSED(not_found, id, world.relate<Likes>(stale, owner));
  CHECK_REFUSED(not_found, id, world.relate<Likes>(owner, stale));
  CHECK_REFUSED(not_found, id, world.unrelate<Likes>(stale, owner));
  CHECK(world.hash() == before);
}

TEST_CASE_METHOD(Sim, "a handle that was never given out is not alive") {
  const Entity gone = world.spawn(Health{});
  world.despawn(gone);
  for (const Entity forged :
       {Entity(gone.index(), gone.generation() + 1), Entity(1'000'000, 1),
        Entity(gone.index(), gone.generation() | 1U << 31),
        Entity(gone.index(), (gone.generation() + 1) | 1U << 31), Entity(UINT64_MAX)}) {
    CAPTURE(forged);
    CHECK_FALSE(world.alive(forged));
    CHECK_FALSE(world.has<Health>(forged));
    CHECK_FALSE(world.despawn(forged));
    CHECK_REFUSED(not_found, "", world.set(forged, Health{}));
  }
}

TEST_CASE_METHOD(Sim, "a slot whose generation is used up is retired") {
  constexpr std::uint32_t last_generation = (1U << 31) - 1;
  world.despawn(world.spawn());
  detail::WorldCore::of(world).storage.entities.skip_to_generation(0, last_generation);
  const Entity last = world.spawn();
  REQUIRE(last == Entity(0, last_generation));
  world.despawn(last);
  CHECK(world.spawn().index() == 1);
  CHECK_FALSE(world.alive(last));
  CHECK(world.size() == 1);
}

TEST_CASE_METHOD(Sim, "churn reuses slots and repeats no id") {
  std::set<Entity> seen;
  for (int round = 0; round < 20; ++round) {
    const Entities entities = spawn_numbered(50);
    seen.insert(entities.begin(), entities.end());
    world.despawn_many(entities);
  }
  CHECK(seen.size() == 1000);
  CHECK(std::ranges::max(seen, {}, &Entity::index).index() == 49);
}

TEST_CASE_METHOD(Sim, "a batch despawn skips repeated and dead entities") {
  const Entities e = spawn_numbered(4);
  world.despawn(e[3]);
  CHECK(world.despawn_many(Entities{e[0], e[3], e[0], Entity{}, e[2]}) == 2);
  CHECK(world.query().entities() == Entities{e[1]});
}

TEST_CASE_METHOD(Sim, "a batch spawn whose callback throws leaves the world as it was") {
  const auto make = [](std::size_t k) { return k < 5 ? Health{} : throw std::runtime_error("no"); };
  CHECK_THROWS_WITH(world.spawn_many(10, make), "no");
  CHECK(spawn_numbered(0).empty());
  CHECK(world.size() == 0);
  CHECK(world.spawn().index() == 0);
}

TEST_CASE("a spawn past the entity limit is refused whole") {
  Sim sim(1, {.max_entities = 7});
  const Entities entities = sim.spawn_numbered(6);
  CHECK_REFUSED(limit_exceeded, "7", sim.spawn_numbered(2));
  CHECK_REFUSED(limit_exceeded, "7", sim.spawn_numbered(SIZE_MAX));
  CHECK_REFUSED(limit_exceeded, "7", sim.world.spawn_many(SIZE_MAX, std::span<const Patch>()));
  sim.world.spawn();
  CHECK_REFUSED(limit_exceeded, "7", sim.world.spawn());
  sim.world.despawn(entities[0]);
  sim.world.spawn();
  CHECK(sim.world.size() == 7);
}

}  // namespace orrery::test
