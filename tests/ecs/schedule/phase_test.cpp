#include <chrono>

#include "sim.hpp"

namespace orrery::test {

TEST_CASE_METHOD(Sim, "the start-up phases run once, and the rest in order in each tick") {
  Lines log;
  for (int index = static_cast<int>(Phase::pre_render); index >= 0; --index) {
    const auto phase = static_cast<Phase>(index);
    if (phase == Phase::handlers) {
      CHECK_REFUSED(invalid_argument, "App::on", app.system("early", phase));
      continue;
    }
    app.system(to_string(phase), phase).run([&log, phase](const Tick& now) {
      log.push_back(std::to_string(now.number) + " " + std::string(to_string(phase)));
    });
  }
  if (GENERATE(true, false)) {
    app.start();
    app.start();
    CHECK(log.size() == 3);
  }
  tick(2);
  CHECK(log == Lines{"0 pre_startup", "0 startup", "0 post_startup", "1 pre_update",
                     "1 fixed_update", "1 update", "1 post_update", "1 late_update", "1 pre_render",
                     "2 pre_update", "2 fixed_update", "2 update", "2 post_update", "2 late_update",
                     "2 pre_render"});
}

TEST_CASE("dt never varies, and time does not drift") {
  App app({.workers = 1, .tick_rate = 30});
  int steady = 0;
  app.system("look").run(
      [&](const Tick& now) { steady += now.dt == static_cast<float>(1.0 / 30); });
  for (int i = 0; i < 3000; ++i) app.tick();
  CHECK(steady == 3000);
  CHECK(app.world().tick().number == 3000);
  CHECK(app.world().tick().time == 100);
}

TEST_CASE_METHOD(Sim, "every() throttles a system in simulated time") {
  using namespace std::chrono_literals;
  std::map<std::string, Numbers> ran;
  const auto logger = [&](const std::string& name) {
    return app.system(name).run(
        [&log = ran[name]](const Tick& now) { log.push_back(static_cast<int>(now.number)); });
  };
  logger("ticks").every_ticks(5);
  logger("rounded").every(95ms);
  logger("tiny").every(1us);
  tick(12);
  CHECK(ran["ticks"] == Numbers{5, 10});
  CHECK(ran["rounded"] == Numbers{6, 12});
  CHECK(ran["tiny"].size() == 12);
}

TEST_CASE_METHOD(Sim, "a period that cannot be converted to ticks is refused") {
  const std::chrono::duration<double> period(
      GENERATE(-1.0, 1e30, std::numeric_limits<double>::quiet_NaN()));
  CHECK_REFUSED(invalid_argument, "rare", app.system("rare").every(period));
}

TEST_CASE_METHOD(Sim, "a disabled system does not run, and those after it still do") {
  app.system("add").run([](Score& score) { score.points += 1; });
  app.system("double").after("add").run([](Score& score) { score.points *= 2; });
  app.set_enabled("add", false);
  tick();
  CHECK(world.resource<Score>().points == 20);
  app.set_enabled("add", true);
  tick();
  CHECK(world.resource<Score>().points == 42);
}

TEST_CASE_METHOD(Sim, "a system added between ticks joins the schedule") {
  app.system("read").run([](const Score& score, Totals& totals) { totals.most = score.points; });
  tick();
  app.system("write").run([](Score& score) { score.points = 7; });
  tick();
  CHECK(world.resource<Totals>().most == 7);
}

TEST_CASE("an entity that dies in post_update is not counted in pre_render") {
  Sim sim(GENERATE(1, 4));
  sim.spawn_numbered(several_chunks);
  sim.app.system("reap", Phase::post_update).each([](Row row, const Health& health) {
    if (health.current % 3 == 0) row.despawn();
  });
  sim.app.system("same_phase", Phase::post_update)
      .after("reap")
      .each([](const Health&, Count<&Totals::other_count> count) { count.add(); });
  sim.app.system("draw", Phase::pre_render).each([](const Health&, Count<&Totals::count> count) {
    count.add();
  });
  sim.tick();
  CHECK(sim.world.resource<Totals>().other_count == several_chunks);
  CHECK(sim.world.resource<Totals>().count == several_chunks / 3 * 2);
}

TEST_CASE_METHOD(Sim, "changes queued by observers between ticks apply before the first phase") {
  world.on_spawned("equip", [](World& whole, Entity entity) { whole.set(entity, Health{}); });
  app.system("count", Phase::pre_update).each([](const Health&, Count<&Totals::count> count) {
    count.add();
  });
  tick();
  world.spawn();
  tick();
  CHECK(world.resource<Totals>().count == 1);
}

TEST_CASE_METHOD(Sim, "a start-up system that throws fails the start, and the error names it") {
  app.system("load_map", Phase::startup).run([] { throw std::runtime_error("no such map"); });
  CHECK_THROWS_WITH(app.start(), Contains("load_map") && Contains("no such map"));
  CHECK(world.tick().number == 0);
}

TEST_CASE_METHOD(Sim, "a system cannot tick, or change the schedule that it is in") {
  const int misuse = GENERATE(0, 1, 2);
  app.system("meddle").run([&](World&) {
    if (misuse == 0) app.tick();
    if (misuse == 1) app.system("another").run([] {});
    if (misuse == 2) app.add_plugin({.name = "late", .build = [](App&) {}});
  });
  tick();
  CHECK_THAT(take_faults().at(0), StartsWith("system meddle: "));
  CHECK(world.tick().number == 1);
  CHECK(app.schedule().size() == 1);
}

}  // namespace orrery::test
