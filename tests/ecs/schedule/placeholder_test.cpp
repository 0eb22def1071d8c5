#include "../image/restore.hpp"

namespace orrery::test {
namespace {

struct Bodyguard {
  Entity of;
};
ORRERY_SPARSE_COMPONENT(Bodyguard, of);

struct Rivals {
  Entity over;
};
ORRERY_RELATION(Rivals, over);

/// Adds a system that spawns in the first tick, and stores the placeholder in a resource.
void crown_once(App& app) {
  app.system("crown").run([](const Tick& now, Commands commands, Score& score) {
    if (now.number == 1) score.leader = commands.spawn(Health{7});
  });
}

}  // namespace

TEST_CASE("each row's copy of a placeholder is that row's new entity") {
  Sim sim(GENERATE(1, 4));
  const Entities parents = sim.spawn_numbered(several_chunks);
  for (const Entity parent : parents) sim.world.set(parent, Gear{}, Bodyguard{});
  sim.app.system("rival").each([](const Health&, Commands commands) { commands.spawn(); });
  sim.app.system("breed").each([](const Health& health, Gear& gear, Commands commands) {
    if (health.current % 3 == 0) commands.spawn();
    gear.owner = commands.spawn(Stun{health.current});
  });
  sim.app.system("copy").each([](const Gear& gear, Bodyguard& guard) { guard.of = gear.owner; });
  sim.tick();
  CHECK(std::ranges::all_of(parents, [&](Entity parent) {
    const Entity child = sim.world.get<Bodyguard>(parent).of;
    return sim.world.get<Stun>(child).ticks == sim.world.get<Health>(parent).current;
  }));
}

TEST_CASE("a placeholder is resolved in a few rows among many, however they are reached") {
  Sim sim(GENERATE(1, 4));
  World& world = sim.world;
  const Entities all = world.spawn_many(several_chunks, [](std::size_t) { return Gear{}; });
  const Entities few{all[40], all[1500], all[2999]};
  for (const Entity entity : few) world.set(entity, Stun{}, Bodyguard{});
  SECTION("as a system's own rows") {
    sim.app.system("arm").with<Stun>().each([](Gear& gear, Bodyguard& guard, Commands commands) {
      guard.of = gear.owner = commands.spawn(Frozen{});
    });
  }
  SECTION("by a serial system, whose first job spawns for all") {
    sim.app.system("arm").each([](Gear& gear, Bodyguard& guard, Score& score, Commands commands) {
      if (!score.leader) score.leader = commands.spawn(Frozen{});
      guard.of = gear.owner = score.leader;
    });
  }
  SECTION("by look-ups") {
    sim.app.system("arm").run([&](Lookup<Gear> gear, Lookup<Bodyguard> guards, Commands commands) {
      for (const Entity entity : few) {
        gear.set(entity, {.owner = commands.spawn(Frozen{})});
        guards.set(entity, {gear.get(entity).owner});
      }
    });
  }
  SECTION("by a second query") {
    sim.app.system("arm").run([](Select<Gear, Bodyguard> guards, Commands commands) {
      guards.each(
          [&](Gear& gear, Bodyguard& guard) { guard.of = gear.owner = commands.spawn(Frozen{}); });
    });
  }
  sim.tick();
  for (const Entity entity : few) {
    CHECK(world.has<Frozen>(world.get<Gear>(entity).owner));
    CHECK(world.has<Frozen>(world.get<Bodyguard>(entity).of));
  }
}

TEST_CASE_METHOD(Sim, "a placeholder is resolved through a chain of copies of every kind") {
  const Entity keeper = world.spawn(Gear{}, Bodyguard{});
  const Entity other = world.spawn();
  world.relate(keeper, other, Rivals{});
  crown_once(app);
  app.system("first").each([](const Score& score, Gear& gear) { gear.owner = score.leader; });
  app.system("second").each([](const Gear& gear, Bodyguard& guard) { guard.of = gear.owner; });
  app.system("third").each(
      [=](const Bodyguard& guard, Relations<Rivals> rivals, Commands commands, Emitter<Hit> hits) {
        rivals.find(keeper, other)->over = guard.of;
        commands.set(guard.of, Frozen{});
        hits.emit({1, guard.of});
      });
  tick();
  const Entity leader = world.resource<Score>().leader;
  CHECK(world.has<Frozen>(leader));
  CHECK(world.get<Gear>(keeper).owner == leader);
  CHECK(world.get<Bodyguard>(keeper).of == leader);
  CHECK(world.relation<Rivals>(keeper, other).value().over == leader);
  Entity victim;
  world.on_event<Hit>("log", [&](World&, const Hit& hit) { victim = hit.victim; });
  tick();
  CHECK(victim == leader);
}

TEST_CASE_METHOD(Sim, "a placeholder that is moved, and leaves none behind, is resolved") {
  const Entity keeper = world.spawn(Gear{});
  crown_once(app);
  Entity victim;
  world.on_event<Hit>("log", [&](World&, const Hit& hit) { victim = hit.victim; });
  SECTION("by a system over rows") {
    app.system("move").after("crown").each([](Score& score, Gear& gear, Emitter<Hit> hits) {
      gear.owner = std::exchange(score.leader, {});
      hits.emit({1, gear.owner});
    });
  }
  SECTION("by a system that takes the world") {
    app.system("move").run([=](World& whole) {
      whole.emit(Hit{1, whole.resource<Score>().leader});
      whole.set(keeper, Gear{.owner = std::exchange(whole.resource<Score>().leader, {})});
    });
  }
  tick();
  app.set_enabled("move", false);
  tick();
  CHECK(world.get<Health>(world.get<Gear>(keeper).owner).current == 7);
  CHECK(victim == world.get<Gear>(keeper).owner);
}

TEST_CASE("a placeholder that is kept as a number never becomes another entity") {
  const auto build = [](Sim& sim) {
    sim.app.system("crown").run([](Commands commands, Score& score, Totals& totals) {
      score.leader = Entity(totals.count);
      const Entity placeholder = commands.spawn();
      if (totals.count == 0) totals.count = placeholder.id();
    });
  };
  Sim first;
  build(first);
  first.tick(2);
  CHECK_FALSE(first.world.alive(first.world.resource<Score>().leader));
  Sim restored;
  build(restored);
  save_and_restore(first, restored);
  restored.tick();
  CHECK_FALSE(restored.world.alive(restored.world.resource<Score>().leader));
}

}  // namespace orrery::test
