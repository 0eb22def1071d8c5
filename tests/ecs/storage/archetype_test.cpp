#include <orrery/random.hpp>

#include "sim.hpp"

namespace orrery::test {

TEST_CASE_METHOD(Sim, "get gives a copy, and set and modify write") {
  const Entity entity = world.spawn(Health{1, 2});
  auto copy = world.get<Health>(entity);
  copy.current = 50;
  CHECK(world.get<Health>(entity).current == 1);
  world.set(entity, copy);
  world.modify<Health>(entity, [](Health& health) { health.max += health.current; });
  CHECK(world.get<Health>(entity).max == 52);
}

TEST_CASE_METHOD(Sim, "getting a missing component is an error, and removing it does nothing") {
  const Entity entity = world.spawn(Health{});
  CHECK_REFUSED(not_found, "Position", world.get<Position>(entity));
  CHECK_REFUSED(not_found, "Stun", world.get<Stun>(entity));
  CHECK_REFUSED(not_found, "Position", world.modify<Position>(entity, [](Position&) {}));
  CHECK_FALSE(world.try_get<Position>(entity));
  world.remove<Position>(entity);
  world.remove<Stun>(entity);
  CHECK(world.types_of(entity) == std::vector{&world.type<Health>()});
}

TEST_CASE_METHOD(Sim, "fields of every width survive a move between archetypes") {
  const Entity entity =
      world.spawn(Gear{false, -1.5, Side::red, {-1, 2}, Entity(3, 4), {{}, {5, 6}}});
  world.set(entity, Health{9}, Frozen{});
  world.remove<Frozen>(entity);
  const auto gear = world.get<Gear>(entity);
  CHECK_FALSE(gear.worn);
  CHECK(gear.weight == -1.5);
  CHECK(gear.side == Side::red);
  CHECK(gear.slots == std::array<std::int16_t, 2>{-1, 2});
  CHECK(gear.owner == Entity(3, 4));
  CHECK(gear.grips[1].y == 6);
  CHECK(world.get<Health>(entity).current == 9);
}

TEST_CASE_METHOD(Sim,
                 "entities with the same components share an archetype, in any order of addition") {
  world.spawn(Health{});
  world.spawn(Position{});
  world.spawn(Health{}, Position{});
  const std::size_t archetypes = world.stats().archetypes;
  world.spawn(Position{}, Health{});
  world.set(world.spawn(Position{}), Health{});
  world.set(world.spawn(Health{}), Position{});
  CHECK(world.stats().archetypes == archetypes);
  world.spawn(Health{}, Frozen{});
  CHECK(world.stats().archetypes == archetypes + 1);
}

TEST_CASE_METHOD(Sim, "the last row fills the place of one that leaves") {
  const Entities e = spawn_numbered(5);
  world.despawn(e[1]);
  world.set(e[0], Frozen{});
  CHECK(world.query().without<Frozen>().entities() == Entities{e[3], e[4], e[2]});
  CHECK(world.get<Health>(e[4]).current == 4);
}

TEST_CASE_METHOD(Sim, "batches that move and die across chunks leave every value in place") {
  const Entities entities = spawn_numbered(several_chunks);
  Entities moved;
  Entities dead;
  for (const Entity entity : entities) {
    if (entity.index() % 2 == 0) moved.push_back(entity);
    if (entity.index() % 3 == 0 || entity.index() > 2500) dead.push_back(entity);
  }
  world.set_many(moved, Patch(world.type<Gear>()));
  world.despawn_many(dead);

  std::size_t right = 0;
  world.query().each([&](Entity entity, const Health& health, const Gear* gear) {
    right += entity == entities.at(health.current) &&
             (gear != nullptr) == (health.current % 2 == 0) &&
             world.get<Health>(entity).current == health.current;
  });
  CHECK(right == entities.size() - dead.size());
  CHECK(world.size() == right);
}

TEST_CASE("a tag takes no space") {
  Sim plain;
  Sim tagged;
  for (std::size_t i = 0; i < several_chunks; ++i) {
    plain.world.spawn(Health{});
    tagged.world.spawn(Health{}, Frozen{});
  }
  CHECK(plain.world.stats().chunk_memory_bytes >= several_chunks * sizeof(Health));
  CHECK(tagged.world.stats().chunk_memory_bytes == plain.world.stats().chunk_memory_bytes);
}

TEST_CASE("an archetype of few entities takes little memory, whatever the chunk size") {
  World world;
  for (int i = 0; i < 100; ++i) {
    const Patch patches[] = {Patch(world.type<Health>()),
                             Patch(world.define({"Tag" + std::to_string(i)}))};
    world.spawn_many(3, patches);
  }
  CHECK(world.stats().chunk_memory_bytes <= 2 * world.options().chunk_bytes);
}

TEST_CASE_METHOD(Sim, "chunks that become empty are freed") {
  const Entities entities = spawn_numbered(10 * several_chunks);
  const std::size_t full = world.stats().chunk_memory_bytes;
  world.despawn_many(entities);
  CHECK(world.stats().chunk_memory_bytes < full / 10);
}

TEST_CASE("a chunk holds each field as a column, aligned to 64 bytes, within the chunk size") {
  Sim sim(1, {.chunk_bytes = GENERATE(std::size_t{16} << 10, std::size_t{1} << 20)});
  sim.world.spawn_many(several_chunks, [](std::size_t) { return Gear{}; });
  sim.world.spawn(Gear{}, Health{});
  std::size_t rows = 0;
  sim.app.system("look").each_chunk([&](Columns<const Gear> gear) {
    const auto offset = [](auto span) {
      return reinterpret_cast<std::uintptr_t>(span.data()) % 64;
    };
    CHECK(offset(gear.field(&Gear::worn)) == 0);
    CHECK(offset(gear.field(&Gear::weight)) == 0);
    CHECK(offset(gear.field<std::int16_t>("slots.1")) == 0);
    CHECK(offset(gear.field<float>("grips.1.y")) == 0);
    CHECK(gear.size() * 38 <= sim.world.options().chunk_bytes);
    rows += std::ranges::count(gear.field(&Gear::weight), 2.5);
  });
  sim.tick();
  CHECK(rows == several_chunks + 1);
}

TEST_CASE("the fast path leaves the same world as the general path, which observed changes take") {
  const auto play = [](bool observed) {
    Sim sim;
    World& world = sim.world;
    for (const Type* type : {&world.type<Health>(), &world.type<Gear>(), &world.type<Stun>()}) {
      for (const auto on : {Trigger::On::added, Trigger::On::removed}) {
        if (observed) world.observe("all", {on, type}, [](const Notification&) {});
      }
    }
    auto changed = world.query().changed<Health>();
    std::vector<Entities> seen;
    Entities known(50);
    Random random(11);
    for (int step = 0; step < 30'000; ++step) {
      const Entity entity = known[random.below(static_cast<std::uint32_t>(known.size()))];
      const std::uint32_t choice = world.alive(entity) ? random.below(9) : 0;
      if (choice <= 1) known.push_back(world.spawn(Health{step}, Body{}));
      if (choice == 2) world.despawn(entity);
      if (choice == 3) world.set(entity, Gear{.weight = 1.0 * step});
      if (choice == 4) world.set(entity, Health{step % 3});
      if (choice == 5) world.set(entity, Stun{step});
      if (choice == 6) world.remove<Gear>(entity);
      if (choice == 7) step % 2 == 0 ? world.remove<Stun>(entity) : world.remove<Health>(entity);
      if (step % 1000 != 0) continue;
      world.despawn_many(std::span(known).subspan(known.size() / 2, 20));
      world.spawn_into(std::span(known).first(30), Health{step}, Stun{1});
      seen.push_back(changed.entities());
      world.reclaim();
    }
    return std::tuple(world.hash(), world.query().entities(), seen);
  };
  CHECK((play(false) == play(true)));
}

TEST_CASE_METHOD(Sim, "a look-up that is kept follows rows as they grow, move and die") {
  const Lookup<const Health> healths = world.lookup<Health>();
  const Entities entities = spawn_numbered(several_chunks);
  world.set(entities[1], Frozen{});
  world.despawn(entities[0]);
  CHECK(!healths.try_get(entities[0]));
  CHECK(healths.get(entities[1]).current == 1);
  CHECK(healths.get(entities.back()).current == several_chunks - 1);
}

TEST_CASE("archetypes that grow side by side take little more memory than their rows") {
  World world;
  std::vector<Patch> tags;
  tags.reserve(50);
  for (int i = 0; i < 50; ++i) tags.emplace_back(world.define({"Tag" + std::to_string(i)}));
  for (int row = 0; row < 1000; ++row) {
    for (const Patch& tag : tags)
      world.spawn_many(1, std::array{Patch(world.type<Position>()), tag});
  }
  CHECK(world.stats().chunk_memory_bytes <=
        (sizeof(Entity) + sizeof(Position)) * 50 * 1000 * 14 / 10);
}

}  // namespace orrery::test
