// Built at -O3 by each compiler, since these are promises about what an optimiser may do.
#include <cmath>

#include "reference_checksum.hpp"
#include "sim.hpp"

#define BY_COMPILER " (" COMPILER ")"

namespace orrery::test {
namespace {

/// The count is not a multiple of any vector width, so that each loop has a remainder.
constexpr int row_count = 5003;

/// The movement that both the system and the plain loop apply. Returns whether the entity bounced.
inline bool advance(Position& position, const Velocity& velocity, float dt) {
  const float x = position.at.x + velocity.linear.x * dt;
  const bool bounced = std::sqrt(x * x + position.at.y * position.at.y) > 3;
  position.at.x = bounced ? 0 : x;
  return bounced;
}

}  // namespace

TEST_CASE(
    "a lambda that emits, counts, despawns and writes gives a plain loop's results" BY_COMPILER) {
  Sim sim(GENERATE(1, 2));
  World& world = sim.world;
  Random random(1);
  std::vector<Body> bodies(row_count);
  for (Body& body : bodies) {
    body = {{{random.uniform(-3, 3), random.uniform(-1, 1)}}, {{random.uniform(-60, 60), 0}}};
  }
  const Entities entities = world.spawn_many(row_count, [&](std::size_t k) { return bodies[k]; });
  std::optional<Query<>> tracker;
  if (GENERATE(false, true)) CHECK(tracker.emplace(world.query().changed<Position>()).count() > 0);

  sim.app.system("advance").each([](Row row, Position& position, const Velocity& velocity,
                                    const Tick& now, Score& score, Emitter<Hit> hits,
                                    Count<&Totals::count> bounces) {
    const bool bounced = advance(position, velocity, now.dt);
    bounces.add(bounced);
    score.points += bounced ? 2 : 1;
    if (bounced) hits.emit({0, row.entity()});
    if (velocity.linear.x > 50) row.despawn();
  });
  Entities victims;
  world.on_event<Hit>("log", [&](World&, const Hit& hit) { victims.push_back(hit.victim); });
  sim.tick();
  sim.app.set_enabled("advance", false);
  sim.tick();

  Entities bounced;
  int right = 0;
  for (int k = 0; k < row_count; ++k) {
    auto& [position, velocity] = bodies[k];
    if (advance(position, velocity, world.tick().dt)) bounced.push_back(entities[k]);
    const std::optional<Position> found = world.try_get<Position>(entities[k]);
    right += velocity.linear.x > 50 ? !found : found && found->at.x == position.at.x;
  }
  REQUIRE(bounced.size() > 100);
  CHECK(right == row_count);
  CHECK(victims == bounced);
  CHECK(world.resource<Totals>().count == bounced.size());
  CHECK(world.resource<Score>().points == 10 + row_count + std::ssize(bounced));
}

TEST_CASE_METHOD(Sim, "a vectorised loop marks exactly the rows whose bits changed" BY_COMPILER) {
  const Entities e = spawn_numbered(row_count);
  world.set_many(e, Patch(world.type<Gear>()).set(1, std::nan("")));
  auto changed = world.query().changed<Gear>();
  CHECK(changed.entities() == e);
  app.system("wear").each([](Health& health, Gear& gear) {
    gear.worn = health.current % 7 != 0;
    // Negative zero compares equal to the old value, but has different bits.
    gear.grips[1].y = health.current % 11 == 0 ? -0.F : 0.F;
    health.max = gear.slots[1];
  });
  tick();
  Entities expected = e;
  std::erase_if(expected, [](Entity at) { return at.index() % 7 != 0 && at.index() % 11 != 0; });
  CHECK(changed.entities() == expected);
  CHECK(std::signbit(world.get<Gear>(e[11]).grips[1].y));
  CHECK(world.get<Health>(e.back()).max == 8);
  tick();
  CHECK(changed.count() == 0);
}

TEST_CASE_METHOD(Sim,
                 "a loop that takes Commands marks exactly the rows that changed" BY_COMPILER) {
  const Entities e = spawn_numbered(row_count);
  world.set_many(e, Patch(world.type<Gear>()));
  auto changed = world.query().changed<Health>();
  CHECK(changed.entities() == e);
  // Nothing tracks Gear, so it has no change ticks to write.
  app.system("wear").each([](Entity entity, Health& health, Gear& gear, Commands commands) {
    health.max = health.current % 7 == 0 ? 1 : health.max;
    gear.slots[0] = 99;
    if (health.current < 0) commands.despawn(entity);
  });
  tick();
  Entities expected = e;
  std::erase_if(expected, [](Entity at) { return at.index() % 7 != 0; });
  CHECK(changed.entities() == expected);
  CHECK(world.get<Gear>(e.back()).slots[0] == 99);
  tick();
  CHECK(changed.count() == 0);
}

TEST_CASE("optimised loops give the checksum that journals hold" BY_COMPILER) {
  CHECK(checksum_of_reference_game(GENERATE(false, true)) == reference_checksum);
}

TEST_CASE_METHOD(Sim, "a sum of floats is folded in row order" BY_COMPILER) {
  Random random(2);
  float expected = 0;
  // The rows fit in one job, so the result must equal that of a plain loop.
  world.spawn_many(61, [&](std::size_t) {
    const float x = random.uniform(-1, 1) * static_cast<float>(1 << random.below(20));
    expected += x;
    return Position{{x}};
  });
  app.system("sum").each(
      [](const Position& position, Sum<&Totals::sum> sum) { sum.add(position.at.x); });
  tick();
  CHECK(world.resource<Totals>().sum == expected);
}

TEST_CASE_METHOD(Sim, "a multiply and an add are rounded one at a time" BY_COMPILER) {
  // The product is 1 + 2^-11 + 2^-24, whose last term only a fused multiply-add keeps.
  const Entity entity = world.spawn(Body{{{-1, 0}}, {{1 + 0x1p-12F, 1 + 0x1p-12F}}});
  app.system("step").each([](Position& position, const Velocity& velocity) {
    position.at.x = velocity.linear.x * velocity.linear.y + position.at.x;
  });
  tick();
  CHECK(world.get<Position>(entity).at.x == 0x1p-11F);
}

TEST_CASE_METHOD(Sim,
                 "an optimised loop that throws undoes exactly the row that threw" BY_COMPILER) {
  const Entities e = spawn_numbered(61);
  app.system("frail").each([](Health& health, Count<&Totals::count> count) {
    health.max = 0;
    count.add();
    if (health.current == 37) throw std::runtime_error("no");
  });
  tick();
  CHECK(take_faults().size() == 1);
  CHECK(world.resource<Totals>().count == 60);
  CHECK(world.get<Health>(e[38]).max == 0);
  CHECK(world.get<Health>(e[36]).max == 0);
  CHECK(world.get<Health>(e[37]).max == 100);
}

}  // namespace orrery::test
