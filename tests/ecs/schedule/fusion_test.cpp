// Systems are fused only in a world too large for the cache, so these worlds have a few megabytes.

#include "busy_game.hpp"
#include "sim.hpp"

namespace orrery::test {
namespace {

constexpr std::size_t enough_to_fuse = 60'000;

/// Records the order in which systems are called, with one entry for consecutive calls of one
/// system.
class FusionSim : public Sim {
 public:
  FusionSim() {
    entities = world.spawn_many(enough_to_fuse, [](std::size_t) { return Body{}; });
  }

  void called(char system) {
    if (!calls.ends_with(system)) calls += system;
  }
  void add_mover(Phase phase) {
    app.system("move", phase).each([this](Position& position) {
      called('m');
      ++position.at.x;
    });
  }

  Entities entities;
  std::string calls;
};

}  // namespace

TEST_CASE_METHOD(FusionSim, "row-local systems take turns on each chunk, across phases") {
  add_mover(Phase::pre_update);
  app.system("copy", Phase::pre_render).each([this](const Position& position, Velocity& velocity) {
    called('c');
    velocity.linear = position.at;
  });
  const TickReport& report = app.tick();
  CHECK_THAT(calls, StartsWith("mcmcmc"));
  for (const SystemReport& system : report.systems) CHECK(system.busy.count() > 0);
  const auto copied = [](const Velocity& velocity) { return velocity.linear.x == 1; };
  CHECK(world.query().where(copied).count() == enough_to_fuse);
}

TEST_CASE_METHOD(FusionSim, "a conflict with a system that is never fused keeps no others apart") {
  app.system("steer", Phase::pre_update).run([](Lookup<Velocity>) {});
  add_mover(Phase::pre_update);
  app.system("brake").each([this](Velocity&) { called('b'); });
  // The plan is the same, and no measured cost can put the system in the mover's batch.
  app.set_enabled("steer", false);
  tick();
  CHECK_THAT(calls, StartsWith("mbmb"));
}

TEST_CASE_METHOD(FusionSim, "a system is not fused with one whose partial results it could see") {
  SECTION("it looks up what the other writes") {
    add_mover(Phase::pre_update);
    app.system("other").each([this](const Velocity&, Lookup<const Position>) { called('o'); });
    tick();
    CHECK(calls == "mo");
  }
  SECTION("it writes what the other looks up") {
    app.system("other").each([this](const Velocity&, Lookup<const Position>) { called('o'); });
    add_mover(Phase::late_update);
    tick();
    CHECK(calls == "om");
  }
  SECTION("it reads the other's reduction") {
    app.system("count").each([](const Position&, Count<&Totals::count> count) { count.add(); });
    app.system("read", Phase::late_update).each([](Velocity& velocity, const Totals& totals) {
      velocity.linear.x = static_cast<float>(totals.count);
    });
    tick();
    CHECK(world.get<Velocity>(entities[0]).linear.x == enough_to_fuse);
  }
}

TEST_CASE_METHOD(FusionSim,
                 "an entity that dies in post_update is not counted by a fused pre_render") {
  add_mover(Phase::pre_update);
  app.system("reap", Phase::post_update).each([](Row row, const Position&) {
    if (row.entity().index() % 3 == 0) row.despawn();
  });
  app.system("draw", Phase::pre_render).each([](const Position&, Count<&Totals::count> count) {
    count.add();
  });
  tick();
  CHECK(world.resource<Totals>().count == enough_to_fuse / 3 * 2);
}

TEST_CASE_METHOD(FusionSim,
                 "a row that throws in a fused chunk still gets its turn in other systems") {
  app.system("trip", Phase::pre_update).each([this](Entity entity, const Position&) {
    if (entity == entities[0]) throw std::runtime_error("tripped");
  });
  add_mover(Phase::update);
  tick();
  CHECK(take_faults() ==
        Lines{"system trip: tripped (entity " + std::to_string(entities[0].id()) + ")"});
  CHECK(world.get<Position>(entities[0]).at.x == 1);
}

TEST_CASE("a busy game that is large enough to fuse has the same hash at 1 and 8 workers") {
  const auto play = [](std::size_t workers) {
    Sim sim(workers);
    build_busy_game(sim.app, 20'000);
    REQUIRE(sim.world.stats().chunk_memory_bytes > 512 << 10);
    sim.tick(6);
    return sim.world.hash();
  };
  CHECK(play(8) == play(1));
}

}  // namespace orrery::test
