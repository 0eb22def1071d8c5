#include <set>

#include "sim.hpp"

namespace orrery::test {

TEST_CASE_METHOD(Sim, "every entity, value, relation and resource counts towards the hash") {
  world.define<Health, Frozen, Name, Likes, ChildOf, Score, Position>();
  std::set<std::uint64_t> seen;
  const auto is_new = [&] { return seen.insert(world.hash()).second; };
  const Entities e = spawn_numbered(2);
  const std::function<void()> changes[] = {
      [] {},
      [&] { world.set(e[0], Health{0, 101}); },
      [&] { world.set(e[0], Health{101, 0}); },
      [&] { world.set(e[0], Health{1, 100}), world.set(e[1], Health{101, 0}); },
      [&] { world.set(e[0], Frozen{}); },
      [&] { world.set(e[0], Position{{0.F}}); },
      [&] { world.set(e[0], Position{{-0.F}}); },
      [&] { world.set(e[0], Name{}); },
      [&] { world.set(e[0], Name{"a"}); },
      [&] { world.set(e[0], Name{"", Bytes{std::byte{'a'}}}); },
      [&] { world.relate(e[0], e[1], Likes{1}); },
      [&] { world.relate(e[0], e[1], Likes{2}); },
      [&] { world.remove<Likes>(e[0]), world.relate(e[1], e[0], Likes{2}); },
      [&] { world.relate<ChildOf>(e[1], e[0]); },
      [&] { ++world.resource<Score>().points; },
      [&] { world.spawn(); },
      [&] { world.despawn(world.query().exactly<>().entities().at(0)), world.spawn(); },
  };
  for (const auto& change : changes) {
    CAPTURE(&change - changes);
    change();
    CHECK(is_new());
  }
}

TEST_CASE("equal worlds have equal hashes, whatever the order of types, archetypes and rows") {
  World first;
  World second({.chunk_bytes = 16 << 10});
  first.define<Health, Gear, Stun, Likes, Score, Totals>();
  second.define<Totals, Score, Likes, Stun, Gear, Health>();
  const auto fill = [](World& world, bool backwards) {
    Entities entities = world.spawn_many(1000, std::span<const Patch>());
    const Entity hub = entities[0];
    if (backwards) std::ranges::reverse(entities);
    for (const Entity entity : entities) {
      const auto k = static_cast<int>(entity.index());
      if (k % 2 == 0) world.set(entity, Gear{.owner = entity});
      world.set(entity, Health{k}, Stun{k});
      world.relate(entity, hub, Likes{k});
    }
  };
  fill(first, false);
  fill(second, true);
  REQUIRE(first.query().entities() != second.query().entities());
  CHECK(first.hash() == second.hash());
}

TEST_CASE("reads and refused writes change nothing that a system can see") {
  const auto play = [](bool meddles) {
    Sim sim;
    Entities seen;
    const Entities entities = sim.spawn_numbered(5);
    sim.world.despawn(entities[4]);
    sim.app.system("look").changed<Health>().each([&](Entity entity) { seen.push_back(entity); });
    sim.tick();
    if (meddles) {
      const Patch bad[] = {Patch(sim.world.type<Position>()),
                           Patch(sim.world.type<Health>()).set(0, Column(FieldType::i32, 1))};
      CHECK_THROWS(sim.world.spawn_many(2, bad));
      CHECK_THROWS(sim.world.set_many(entities, bad[0]));
      CHECK(sim.world.query().changed<Health>().entities().size() == 4);
      sim.world.query().each([](Health&) {});
    }
    sim.world.spawn(Health{}, Frozen{});
    sim.world.spawn(Health{}, Position{});
    sim.tick();
    return std::pair(seen, sim.world.hash());
  };
  CHECK(play(true) == play(false));
}

}  // namespace orrery::test
