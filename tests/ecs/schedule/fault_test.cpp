#include <atomic>

#include <orrery/host/format.hpp>

#include "sim.hpp"

namespace orrery::test {

namespace {

std::string naming(Entity entity) { return " (entity " + std::to_string(entity.id()) + ")"; }

/// Lists the entities whose `max` no system has set to zero.
Entities missed_turn(World& world) {
  return world.query().where([](const Health& health) { return health.max != 0; }).entities();
}

}  // namespace

TEST_CASE("when 40 of 200,000 rows throw, only those miss their turn, and the first is named") {
  Sim sim(GENERATE(1, 4), {});
  const int spacing = GENERATE(1, 4999);
  const Entities e = sim.spawn_numbered(200'000);
  Entities frail;
  for (int k = 0; k < 40; ++k) frail.push_back(e[77 + k * spacing]);
  sim.app.system("frail").each([=](Health& health, Count<&Totals::other_count> done) {
    health.max = 0;
    done.add();
    const int k = health.current - 77;
    if (k >= 0 && k % spacing == 0 && k / spacing < 40) {
      throw std::runtime_error("row " + std::to_string(health.current));
    }
  });
  sim.app.system("waiting").each([](const Health&, Count<&Totals::count> count) { count.add(); });
  const TickReport& report = sim.app.tick();

  const std::string message = "row 77" + naming(e[77]) + "; 40 throws in all";
  CHECK(sim.take_faults() == Lines{"system frail: " + message});
  CHECK(report.systems[0].failure == message);
  CHECK(report.systems[1].failure.empty());
  CHECK(sim.app.schedule()[0].failures == 1);
  CHECK(sim.app.schedule()[0].last_failure == message);
  CHECK(sim.world.resource<Totals>().count == e.size());
  CHECK(sim.world.resource<Totals>().other_count == e.size() - 40);
  CHECK(missed_turn(sim.world) == frail);
}

TEST_CASE("a system that always throws is called 64 times a job") {
  Sim sim(GENERATE(1, 4), {});
  const Entities e = sim.spawn_numbered(std::size_t{3} * 1024);
  std::atomic<int> calls = 0;
  sim.app.system("broken").each([&](const Health&) {
    ++calls;
    throw std::runtime_error("no");
  });
  sim.tick();
  CHECK(calls == 3 * 64);
  CHECK(sim.take_faults() ==
        Lines{"system broken: no" + naming(e[0]) +
              "; 192 throws in all, and 3 of 3 jobs ended at the limit of 64"});
}

TEST_CASE_METHOD(Sim, "a row whose predicate throws does not match, and the others are tested") {
  const Entities e = spawn_numbered(100);
  app.system("frail")
      .where([](const Health& health) {
        if (health.current == 9) throw std::runtime_error("in the predicate");
        return health.current != 10;
      })
      .each([](Health& health) {
        if (health.current == 3) throw std::runtime_error("in the callable");
        health.max = 0;
      });
  tick();
  CHECK(take_faults() ==
        Lines{"system frail: in the callable" + naming(e[3]) + "; 2 throws in all"});
  CHECK(missed_turn(world) == Entities{e[3], e[9], e[10]});
}

TEST_CASE_METHOD(Sim, "a throw in each_chunk ends one call, whose rows are named") {
  const Entities e = spawn_numbered(6);
  world.set(e[3], Stun{});
  app.system("frail").without<Stun>().each_chunk([](Columns<Health> health) {
    for (std::size_t row = 0; row < health.size(); ++row) {
      if (health.field(&Health::current)[row] == 1) throw std::runtime_error("no");
      health.field(&Health::max)[row] = 0;
    }
  });
  tick();
  CHECK(take_faults() ==
        Lines{"system frail: no (in the 3 rows from entity " + std::to_string(e[0].id()) + ")"});
  CHECK(missed_turn(world) == Entities{e[1], e[2], e[3]});
}

TEST_CASE_METHOD(Sim, "a throw in a Select's loop is blamed on the system's own row") {
  const Entities e = spawn_numbered(3);
  for (int k = 0; k < 5; ++k) world.spawn(Position{{static_cast<float>(k)}});
  app.system("frail").each([](Health& health, Select<const Position> others) {
    others.each([&](const Position& position) {
      if (health.current == 0 && position.at.x == 4) throw std::runtime_error("no");
    });
    health.max = 0;
  });
  tick();
  CHECK(take_faults() == Lines{"system frail: no" + naming(e[0])});
  CHECK(missed_turn(world) == Entities{e[0]});
}

TEST_CASE_METHOD(Sim, "in format 1, a throw ends its job") {
  const Entities e = spawn_numbered(3);
  host::run_as(app, host::Format::v1);
  app.system("frail").each([](Health& health) {
    if (health.current == 1) throw std::runtime_error("no");
    health.max = 0;
  });
  tick();
  CHECK(take_faults() == Lines{"system frail: no"});
  CHECK(missed_turn(world) == Entities{e[1], e[2]});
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
    hits.emit({});
    if (health.current == 1) throw std::runtime_error("no");
    commands.set(entity, Frozen{});
  });
  tick();
  CHECK(take_faults().size() == 1);
  CHECK(changed.entities() == Entities{e[0], e[2]});
  CHECK(world.get<Name>(e[0]).text == "written");
  CHECK(world.get<Name>(e[2]).text == "written");
  CHECK(world.query().with<Frozen>().entities() == Entities{e[0], e[2]});
  CHECK(world.stats().events_emitted == 3);
  CHECK(world.get<Health>(e[1]).max == 100);
  CHECK(world.get<Name>(e[1]).text == long_text(0));
  CHECK(world.get<Stun>(e[1]).ticks == 0);
  CHECK(world.resource<Totals>().count == 2);
}

TEST_CASE_METHOD(Sim, "a row that despawns itself and then throws stays alive") {
  const Entities e = spawn_numbered(3);
  app.system("frail").each([](Row row, const Health& health) {
    row.despawn();
    if (health.current == 1) throw std::runtime_error("no");
  });
  tick();
  CHECK(take_faults().size() == 1);
  CHECK(world.query().entities() == Entities{e[1]});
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
  CHECK_THAT(faults[1], StartsWith("system filter: no (entity "));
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

TEST_CASE_METHOD(Sim, "a job that ends on its predicate's throws still runs the rows before them") {
  world.spawn_many(400, [](std::size_t row) { return Health{static_cast<int>(row), 0}; });
  app.system("turn")
      .where([](const Health& health) {
        if (health.current >= 300) throw std::runtime_error("no");
        return true;
      })
      .each([](Health& health) { health.max = 1; });
  tick();
  CHECK(world.query().where([](const Health& health) { return health.max == 1; }).count() == 300);
  CHECK_THAT(take_faults().at(0), Contains("64 throws in all"));
}

}  // namespace orrery::test
