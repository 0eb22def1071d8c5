#include "sim.hpp"

namespace orrery::test {

TEST_CASE("a throw ends only its own job, is named and counted, and the tick completes") {
  const auto play = [](std::size_t workers) {
    Sim sim(workers);
    const Entities e = sim.spawn_numbered(3 * several_chunks);
    sim.app.system("frail").each([](Health& health) {
      health.max = 0;
      if (health.current == 4000 || health.current == 8000) {
        throw std::runtime_error("row " + std::to_string(health.current));
      }
    });
    sim.app.system("waiting").each([](const Health&, Count<&Totals::count> count) { count.add(); });
    const TickReport& report = sim.app.tick();

    CHECK(sim.take_faults() == Lines{"system frail: row 4000"});
    CHECK(report.systems[0].failure == "row 4000");
    CHECK(report.systems[1].failure.empty());
    CHECK(sim.app.schedule()[0].failures == 1);
    CHECK(sim.app.schedule()[0].last_failure == "row 4000");
    CHECK(sim.world.resource<Totals>().count == e.size());
    for (const int done : {0, 3999, 6000, 8999}) CHECK(sim.world.get<Health>(e[done]).max == 0);
    for (const int left : {4000, 4001, 8000}) CHECK(sim.world.get<Health>(e[left]).max == 100);
    return sim.world.hash();
  };
  CHECK(play(1) == play(4));
}

TEST_CASE_METHOD(Sim, "work done before a throw is kept, except the throwing row's own writes") {
  const Entities e = spawn_numbered(3);
  for (const Entity entity : e) world.set(entity, Name{long_text(0)}, Stun{});
  auto changed = world.query().changed<Health>();
  CHECK(changed.entities() == e);
  app.system("frail").each([](Entity entity, Health& health, Name& name, Stun& stun,
                              Count<&Totals::count> count, Commands commands, Emitter<Hit> hits) {
    health.max = stun.ticks = 7;
    name.text = "written";
    count.add();
    if (health.current == 1) throw std::runtime_error("no");
    commands.set(entity, Frozen{});
    hits.emit({});
  });
  tick();
  CHECK(take_faults().size() == 1);
  CHECK(changed.entities() == Entities{e[0]});
  CHECK(world.get<Name>(e[0]).text == "written");
  CHECK(world.has<Frozen>(e[0]));
  CHECK(world.stats().events_emitted == 1);
  CHECK(world.get<Health>(e[1]).max == 100);
  CHECK(world.get<Name>(e[1]).text == long_text(0));
  CHECK(world.get<Stun>(e[1]).ticks == 0);
  CHECK(world.resource<Totals>().count == 1);
}

TEST_CASE_METHOD(Sim, "a row that despawns itself and then throws stays alive") {
  const Entities e = spawn_numbered(3);
  app.system("frail").each([](Row row, const Health& health) {
    row.despawn();
    if (health.current == 1) throw std::runtime_error("no");
  });
  tick();
  CHECK(take_faults().size() == 1);
  CHECK(sorted(world.query().entities()) == Entities{e[1], e[2]});
}

TEST_CASE_METHOD(Sim, "a throw of any type, from anywhere in a system, is contained") {
  world.spawn(Health{});
  app.system("odd", Phase::pre_update).run([] { throw 42; });
  app.system("filter").where([](const Health&) -> bool { throw std::logic_error("no"); }).each([] {
  });
  app.system("whole", Phase::post_update).run([](World& whole) {
    whole.query().each([](Health&) { throw std::runtime_error("in a loop"); });
  });
  tick(2);
  const Lines faults = take_faults();
  REQUIRE(faults.size() == 6);
  CHECK_THAT(faults[0], StartsWith("system odd: "));
  CHECK(faults[1] == "system filter: no");
  CHECK(faults[2] == "system whole: in a loop");
  CHECK(app.schedule()[0].failures == 2);
  CHECK(world.alive(world.spawn()));
}

TEST_CASE_METHOD(Sim, "a system's error is reported only for the tick in which it threw") {
  app.system("once").run([](const Tick& now) {
    if (now.number == 1) throw std::runtime_error("first");
  });
  tick();
  CHECK(app.tick().systems[0].failure.empty());
  CHECK(app.schedule()[0].last_failure == "first");
  CHECK(take_faults().size() == 1);
}

TEST_CASE_METHOD(
    Sim, "an observer that throws during a system's change is blamed instead of the system") {
  world.on_spawned("frail", [](World&, Entity) { throw std::runtime_error("no"); });
  app.system("commands").run([](Commands commands) { commands.spawn(); });
  app.system("whole").run([](World& whole) { whole.spawn(); });
  tick();
  CHECK(take_faults() == Lines(2, "observer frail: no"));
  CHECK(world.size() == 2);
}

}  // namespace orrery::test
