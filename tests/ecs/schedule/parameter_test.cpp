#include <set>

#include "sim.hpp"

namespace orrery::test {
namespace {

void heal_fully(Health& health) { health.current = health.max; }
void raise_ceiling(Columns<Health> health) { std::ranges::fill(health.field(&Health::max), 7); }
void add_point(Score& score) { ++score.points; }

/// A fold whose result shows the order in which values were folded.
struct Latest {
  static constexpr int identity = -1;
  int operator()(int so_far, int value) const { return value == identity ? so_far : value; }
};

/// Returns the random numbers that two systems draw for two entities in two ticks.
std::set<std::uint64_t> draws_with_seed(std::uint64_t seed) {
  Sim sim;
  sim.app.set_seed(seed);
  sim.spawn_numbered(2);
  std::set<std::uint64_t> draws;
  for (const char* name : {"one", "other"}) {
    sim.app.system(name).each([&](Random random) { draws.insert({random.next(), random.next()}); });
  }
  sim.tick(2);
  return draws;
}

}  // namespace

TEST_CASE_METHOD(Sim, "a plain function is a system") {
  const Entity entity = world.spawn(Health{1});
  app.system("raise").each_chunk<raise_ceiling>();
  app.system("heal").after("raise").each<heal_fully>();
  app.system("score").run<add_point>();
  tick();
  CHECK(world.get<Health>(entity).current == 7);
  CHECK(world.resource<Score>().points == 11);
}

TEST_CASE_METHOD(Sim, "a system takes filters and optional components as a query does") {
  const Entity plain = world.spawn(Health{1});
  const Entity geared = world.spawn(Health{2}, Gear{}, Stun{5});
  const Entity frozen = world.spawn(Health{3}, Frozen{});
  const Entity strong = world.spawn(Health{60});
  app.system("mark")
      .without<Frozen>()
      .where([](const Health& health) { return health.current < 50; })
      .each([](Health& health, Gear* gear, const Stun* stun) {
        health.max = stun == nullptr ? 0 : stun->ticks;
        if (gear != nullptr) gear->worn = false;
      });
  tick();
  CHECK(world.get<Health>(plain).max == 0);
  CHECK(world.get<Health>(geared).max == 5);
  CHECK_FALSE(world.get<Gear>(geared).worn);
  CHECK(world.get<Health>(frozen).max == 100);
  CHECK(world.get<Health>(strong).max == 100);
}

TEST_CASE_METHOD(Sim, "spans reach nested fields by member or by name, of their own type only") {
  const Entity entity = world.spawn(Position{{1, 2}}, Gear{});
  app.system("spans").each_chunk(
      [&](Columns<Position> position, Columns<const Gear> gear, Rows rows) {
        position.field(&Position::at, &Point::y)[0] += position.field<float>("at.x")[0];
        CHECK(gear.field(&Gear::side)[0] == static_cast<std::uint8_t>(Side::blue));
        CHECK(rows.entities()[0] == entity);
        CHECK_REFUSED(invalid_argument, "weight f64 f32", gear.field<float>("weight"));
      });
  tick();
  CHECK(world.get<Position>(entity).at.y == 3);
}

TEST_CASE_METHOD(Sim, "a look-up reaches any living entity's component") {
  const Entity full = world.spawn(Health{1}, Name{"ann"});
  const Entity bare = world.spawn();
  const Entity dead = world.spawn(Health{}, Name{});
  world.despawn(dead);
  app.system("look").run([&](Lookup<Health> health, Lookup<Name> name) {
    health.modify(full, [](Health& found) { ++found.current; });
    CHECK(health.try_modify(full, [](Health& found) { found.current *= 3; }));
    CHECK(health.get(full).current == 6);
    name.set(full, {name.peek(full)->text + "e"});
    for (const Entity lacking : {bare, dead, Entity{}}) {
      CHECK_FALSE(health.has(lacking));
      CHECK_FALSE(health.try_get(lacking));
      CHECK_FALSE(health.try_modify(lacking, [](Health&) { FAIL("it has no health"); }));
      CHECK(name.peek(lacking) == nullptr);
      CHECK_REFUSED(not_found, "", health.get(lacking));
      CHECK_REFUSED(not_found, "", health.set(lacking, {}));
      CHECK_REFUSED(not_found, "", name.set(lacking, {}));
    }
  });
  tick();
  CHECK(world.get<Name>(full).text == "anne");
}

TEST_CASE("a second query serves each row of a parallel system, and finds new archetypes") {
  Sim sim(4);
  const Entities entities = sim.spawn_numbered(several_chunks);
  sim.world.spawn(Position{{1}}, Frozen{});
  sim.world.spawn(Position{{100}});
  sim.app.system("sum").each(
      [](Health& health, Select<const Position, const Stun*, With<Frozen>> beacons) {
        health.max = 0;
        beacons.each([&](const Position& position, const Stun* stun) {
          health.max += static_cast<int>(position.at.x) * (stun == nullptr ? 1 : stun->ticks);
        });
      });
  sim.tick();
  CHECK(sim.world.get<Health>(entities.back()).max == 1);
  sim.world.spawn(Body{{{2}}}, Frozen{}, Stun{10});
  sim.tick();
  CHECK(sim.world.query().where([](const Health& health) { return health.max == 21; }).count() ==
        several_chunks);
}

TEST_CASE("a writable resource, look-up or second query makes a system serial, in row order") {
  Sim sim(4);
  const Entities entities = sim.spawn_numbered(10 * several_chunks);
  const Entity tally = sim.world.spawn(Stun{}, Position{});
  sim.world.resource<Score>().points = 0;
  // Each tally advances only if the rows are visited in order.
  sim.app.system("resource").each([](const Health& health, Score& score) {
    score.points += score.points == health.current;
  });
  sim.app.system("lookup").each([&](const Health& health, Lookup<Stun> stuns) {
    stuns.modify(tally, [&](Stun& stun) { stun.ticks += stun.ticks == health.current; });
  });
  sim.app.system("select").each([](const Health& health, Select<Position> positions) {
    positions.each([&](Position& position) {
      if (position.at.x == static_cast<float>(health.current)) ++position.at.x;
    });
  });
  sim.tick();
  CHECK(sim.world.resource<Score>().points == std::ssize(entities));
  CHECK(sim.world.get<Stun>(tally).ticks == std::ssize(entities));
  CHECK(sim.world.get<Position>(tally).at.x == static_cast<float>(entities.size()));
}

TEST_CASE("a reduction replaces its member at each run, and with no rows gives its identity") {
  Sim sim(GENERATE(1, 4));
  const Entities entities = sim.spawn_numbered(several_chunks);
  sim.app.system("fold").each([](const Health& health, Count<&Totals::count> odd,
                                 Sum<&Totals::other_count> sum, Min<&Totals::least> least,
                                 Max<&Totals::most> most, Reduce<&Score::points, Latest> latest) {
    odd.add(health.current % 2 == 1);
    sum.add(health.current);
    least.add(health.current + 5);
    most.add(-health.current - 5);
    latest.add(health.current);
  });
  sim.tick(2);
  const Totals& totals = sim.world.resource<Totals>();
  CHECK(totals.count == 1500);
  CHECK(totals.other_count == 2999ULL * 1500);
  CHECK(totals.least == 5);
  CHECK(totals.most == -5);
  CHECK(sim.world.resource<Score>().points == 2999);

  sim.world.despawn_many(entities);
  sim.tick();
  CHECK(totals.count == 0);
  CHECK(totals.least == std::numeric_limits<int>::max());
  CHECK(totals.most == std::numeric_limits<int>::lowest());
}

TEST_CASE("a reader of a resource sees this tick's reduction") {
  Sim sim(2);
  sim.spawn_numbered(several_chunks);
  sim.app.system("read").run(
      [](const Totals& totals, Score& score) { score.points = totals.most; });
  sim.app.system("fold").each(
      [](const Health& health, Max<&Totals::most> most) { most.add(health.current); });
  sim.tick();
  CHECK(sim.world.resource<Score>().points == 2999);
}

TEST_CASE("random numbers are keyed by seed, tick, system and entity") {
  std::set<std::uint64_t> draws = draws_with_seed(1);
  CHECK(draws.size() == 16);
  CHECK(draws_with_seed(1) == draws);
  draws.merge(draws_with_seed(2));
  CHECK(draws.size() == 32);
}

TEST_CASE("an entity's random numbers depend neither on its row nor on other systems") {
  const auto draw = [](bool disturbed) {
    Sim sim;
    const Entities entities = sim.spawn_numbered(3);
    if (disturbed) {
      sim.world.despawn(entities[0]);
      sim.world.set(entities[2], Frozen{});
      sim.app.system("another").run([](Random random) { random.next(); });
    }
    sim.app.system("roll").each([](Health& health, Random random) {
      health.max = static_cast<int>(random.below(1'000'000));
    });
    sim.tick();
    return sim.world.get<Health>(entities[2]).max;
  };
  CHECK(draw(true) == draw(false));
}

TEST_CASE_METHOD(Sim, "a system that takes World& changes the world at once") {
  app.system("whole").run([](World& whole) { whole.set(whole.spawn(Health{}), Gear{}); });
  app.system("count").after("whole").each(
      [](const Gear&, Count<&Totals::count> count) { count.add(); });
  tick(2);
  CHECK(world.resource<Totals>().count == 2);
}

}  // namespace orrery::test
