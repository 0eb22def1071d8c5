#include "sim.hpp"

namespace orrery::test {

TEST_CASE_METHOD(Sim, "commands apply at the end of the phase") {
  const Entities e = spawn_numbered(3);
  world.set(e[2], Stun{});
  world.relate<Likes>(e[2], e[1]);
  world.relate<Likes>(e[2], e[2]);
  world.relate<ChildOf>(e[2], e[1]);
  app.system("order").run([&](Commands commands) {
    commands.despawn(e[0]);
    commands.set(e[1], Health{7}, Name{long_text(1)});
    commands.remove<Health>(e[2]);
    commands.remove<Stun>(e[2]);
    commands.remove<ChildOf>(e[2]);
    commands.unrelate<Likes>(e[2], e[1]);
    commands.relate(e[1], e[2], Likes{3});
    commands.spawn(Character{});
  });
  const std::uint64_t before = world.hash();
  app.system("same").after("order").run([&](World& whole) { CHECK(whole.hash() == before); });
  app.system("next", Phase::post_update).run([&](World& whole) { CHECK(whole.hash() != before); });
  tick();
  CHECK_FALSE(world.alive(e[0]));
  CHECK(world.get<Health>(e[1]).current == 7);
  CHECK(world.get<Name>(e[1]).text == long_text(1));
  CHECK(world.types_of(e[2]) == std::vector{&world.type<Likes>()});
  CHECK(world.targets<Likes>(e[2]) == Entities{e[2]});
  CHECK(world.relation<Likes>(e[1], e[2]).value().how_much == 3);
  CHECK(world.query().with<Character>().count() == 1);
}

TEST_CASE("commands apply in schedule order, then chunk and row order") {
  Sim sim(GENERATE(1, 4));
  sim.spawn_numbered(several_chunks);
  const auto spawner = [](int offset) {
    return [offset](const Health& health, Commands commands) {
      commands.spawn(Stun{offset + health.current});
    };
  };
  sim.app.system("second").each(spawner(2 * several_chunks));
  sim.app.system("first").before("second").each(spawner(several_chunks));
  sim.tick();
  const auto in_turn = [](Entity entity, const Stun& stun) {
    return static_cast<int>(entity.index()) == stun.ticks;
  };
  CHECK(sim.world.query().where(in_turn).count() == 2 * several_chunks);
}

TEST_CASE_METHOD(Sim, "a command on an entity that has died is skipped and counted") {
  const Entity doomed = world.spawn(Health{});
  const Entity other = world.spawn();
  const bool slot_is_taken = GENERATE(false, true);
  if (slot_is_taken) {
    app.system("kill").run([&](World& whole) {
      whole.despawn(doomed);
      whole.spawn(Health{1});
    });
  } else {
    app.system("kill").run([&](Commands commands) { commands.despawn(doomed); });
  }
  app.system("late").after("kill").run([&](Commands commands) {
    commands.set(doomed, Frozen{}, Name{long_text(1)});
    commands.remove<Health>(doomed);
    commands.relate<Likes>(doomed, other);
    commands.relate<Likes>(other, doomed);
    commands.unrelate<Likes>(doomed, other);
    commands.despawn(doomed);
  });
  tick();
  CHECK(world.stats().commands_skipped == 6);
  CHECK(world.stats().relations == 0);
  if (slot_is_taken) {
    const Entity owner = world.query().with<Health>().entities().at(0);
    CHECK(owner.index() == doomed.index());
    CHECK(world.types_of(owner) == std::vector{&world.type<Health>()});
  }
}

TEST_CASE_METHOD(Sim, "a row's despawn comes after the other commands of its chunk") {
  spawn_numbered(3);
  int stunned = 0;
  world.on_add<Stun>("count", [&](World&, const Change<Stun>&) { ++stunned; });
  app.system("reap").each([](Row row, const Health& health, Commands commands) {
    if (health.current != 1) row.despawn();
    commands.set(row.entity(), Stun{});
  });
  tick();
  CHECK(stunned == 3);
  CHECK(world.size() == 1);
  CHECK(world.stats().commands_skipped == 0);
}

TEST_CASE_METHOD(Sim, "a row that a filter skips is not despawned by a stale despawn flag") {
  const Entities e = spawn_numbered(several_chunks);
  app.system("reap")
      .where([](const Health& health, const Tick& now) {
        return health.current % 10 == static_cast<int>(now.number);
      })
      .each([](Row row) { row.despawn(); });
  tick(2);
  CHECK(world.size() == several_chunks / 10 * 8);
  CHECK(std::ranges::all_of(e, [&](Entity entity) {
    return world.alive(entity) == (entity.index() % 10 != 1 && entity.index() % 10 != 2);
  }));
}

TEST_CASE("a placeholder becomes the real handle in later commands, values and events") {
  Sim sim(GENERATE(1, 4));
  World& world = sim.world;
  const Entities parents = sim.spawn_numbered(several_chunks);
  world.set_many(parents, Patch(world.type<Gear>()));
  sim.app.system("breed").each(
      [](Entity parent, const Health& health, Gear& gear, Commands commands, Emitter<Hit> hits) {
        gear.owner = commands.spawn(Stun{health.current});
        const Entity pet = commands.spawn(Gear{.owner = gear.owner});
        commands.set(gear.owner, Frozen{});
        commands.relate<ChildOf>(gear.owner, parent);
        commands.relate<Likes>(gear.owner, pet);
        hits.emit({health.current, gear.owner});
      });
  sim.tick();
  sim.app.set_enabled("breed", false);
  Entities victims;
  world.on_event<Hit>("log", [&](World&, const Hit& hit) { victims.push_back(hit.victim); });
  sim.tick();

  REQUIRE(victims.size() == parents.size());
  CHECK(std::ranges::all_of(parents, [&](Entity parent) {
    const Entity child = world.get<Gear>(parent).owner;
    return child == victims[parent.index()] && world.has<Frozen>(child) &&
           world.get<Stun>(child).ticks == static_cast<int>(parent.index()) &&
           world.sources<ChildOf>(parent) == Entities{child} &&
           world.get<Gear>(world.targets<Likes>(child).at(0)).owner == child;
  }));
}

TEST_CASE_METHOD(Sim, "a placeholder becomes the real handle in resources and by look-up") {
  const Entity keeper = world.spawn(Gear{});
  app.system("crown").run([&](Commands commands, Score& score, Lookup<Gear> gear) {
    score.leader = commands.spawn(Health{1});
    gear.set(keeper, {.owner = commands.spawn(Health{2})});
  });
  tick();
  CHECK(world.get<Health>(world.resource<Score>().leader).current == 1);
  CHECK(world.get<Health>(world.get<Gear>(keeper).owner).current == 2);
}

TEST_CASE_METHOD(Sim, "replacing a placeholder with the real handle counts as a change") {
  const Entity keeper = world.spawn(Gear{});
  app.system("give").run([&](Commands commands, Lookup<Gear> gear, const Tick& now) {
    if (now.number == 1) gear.set(keeper, {.owner = commands.spawn()});
  });
  app.system("note").changed<Gear>().each(
      [](const Gear& gear, Score& score) { score.leader = gear.owner; });
  tick(2);
  CHECK(world.alive(world.resource<Score>().leader));
}

TEST_CASE_METHOD(Sim, "a placeholder becomes the real handle in another system's commands") {
  app.system("crown").run([](Commands commands, Score& score) { score.leader = commands.spawn(); });
  app.system("usurp").run([](Commands commands, const Score& score) {
    commands.spawn();
    commands.despawn(score.leader);
  });
  tick();
  CHECK(world.size() == 1);
  CHECK_FALSE(world.alive(world.resource<Score>().leader));
  CHECK(world.stats().commands_skipped == 0);
}

TEST_CASE_METHOD(
    Sim, "a system that does not take World& cannot change the world except by its parameters") {
  const Entity entity = world.spawn(Health{});
  world.define<Hit>();
  app.system("sneak").run([&] {
    CHECK_REFUSED(failed_precondition, "Commands", world.spawn());
    CHECK_REFUSED(failed_precondition, "Commands", world.despawn(entity));
    CHECK_REFUSED(failed_precondition, "Commands", world.set(entity, Health{1}));
    CHECK_REFUSED(failed_precondition, "Emitter", world.emit(Hit{}));
    CHECK_REFUSED(failed_precondition, "Gear", world.define<Gear>());
  });
  const std::uint64_t before = world.hash();
  tick();
  CHECK(world.hash() == before);
}

TEST_CASE("a spawn command past the entity limit fails its system, and the other commands apply") {
  Sim sim(1, {.max_entities = 2});
  const Entity first = sim.world.spawn();
  sim.app.system("flood").run([&](Commands commands) {
    for (int i = 0; i < 3; ++i) commands.set(commands.spawn(Health{i}), Name{long_text(i)});
    commands.set(first, Frozen{});
  });
  sim.tick();
  CHECK_THAT(sim.take_faults().at(0), StartsWith("system flood: ") && Contains("2"));
  CHECK(sim.world.size() == 2);
  CHECK(sim.world.query().with<Health, Name>().count() == 1);
  CHECK(sim.world.has<Frozen>(first));
}

TEST_CASE_METHOD(Sim, "commands take types that were defined at run time") {
  const Type& title = world.define({"Title", Kind::sparse_component, {{"text", std::string()}}});
  const Entities e = spawn_numbered(2);
  app.system("name").run([&](Commands commands) {
    Value value(title);
    value.set(0, long_text(1));
    commands.set(e[0], value);
    commands.set(e[1], value);
    commands.remove(e[1], title);
  });
  tick();
  CHECK(world.get(e[0], title).get(0) == Scalar(long_text(1)));
  CHECK_FALSE(world.has(e[1], title));
}

}  // namespace orrery::test
