// Queries test only some rows where few can match, and scan otherwise. These tests cross between
// the two, which must never show in a result.
#include "../image/restore.hpp"

namespace orrery::test {
namespace {

struct Quarry {
  Entity entity;
};
ORRERY_COMPONENT(Quarry, entity);

struct Tally {
  std::uint64_t folded = 0;
};
ORRERY_RESOURCE(Tally, folded);

/// A fold that shows where jobs are cut, even those that have no matching row.
struct Polynomial {
  static constexpr std::uint64_t identity = 1;
  std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const { return a * 1'000'003 + b; }
};

/// A world whose share of stunned, related and changed entities rises and falls.
class TidalWorld : public Sim {
 public:
  TidalWorld(std::size_t workers, std::size_t reclaimed_per_tick)
      : Sim(workers, {.chunk_bytes = 64 << 10, .reclaimed_per_tick = reclaimed_per_tick}) {
    all = world.spawn_many(9000, [](std::size_t k) { return Health{static_cast<int>(k)}; });
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (k % 4 != 0) world.set(all[k], Quarry{}, Position{}, Gear{});
    }
    hero = world.spawn();
  }

  void stir(int round) {
    constexpr std::uint32_t counts[] = {0, 3, 40, 110, 900, 20, 0, 0, 70};
    const std::uint32_t count = counts[round % std::size(counts)];
    if (round % 3 == 2) {
      for (const Entity entity : world.query().with<Stun>()) world.remove<Stun>(entity);
      for (const Entity entity : world.query().with<Likes>()) world.remove<Likes>(entity);
    }
    for (std::uint32_t i = 0; i < count; ++i) {
      // Neighbours are taken too, so that some ranges are longer than a row.
      std::size_t k = random_.below(static_cast<std::uint32_t>(all.size()) - 1);
      world.set(all[k], Stun{round});
      k += random_.below(2);
      world.set(all[k], Stun{round}, Health{round, static_cast<int>(i)});
      world.relate<Likes>(all[k], i % 2 == 0 ? hero : all[0]);
      if (i % 8 == 1) world.set(all[k], Frozen{});
      if (i % 8 != 2 || k == 0) continue;
      world.despawn(all[k]);
      all[k] = world.spawn(Health{}, Quarry{});
    }
  }

  /// Returns the entities that pass the test, in the order of rows.
  Entities scan(const std::function<bool(Entity)>& test) {
    Entities rows = world.query().entities();
    std::erase_if(rows, std::not_fn(test));
    return rows;
  }

  Entities all;
  Entity hero;

 private:
  Random random_{7};
};

void add_order_sensitive_systems(App& app, Entity hero) {
  app.system("before").each([](Position& position) { position.at.x += 1; });
  app.system("fused").each(
      [](const Stun& stun, const Position& position, Gear& gear, Random random) {
        gear.weight += position.at.x * random.uniform() + static_cast<float>(stun.ticks);
      });
  app.system("after").each([](const Gear& gear, Quarry& quarry) {
    if (gear.weight > 30) quarry.entity = {};
  });
  app.system("breed").with<Likes>(hero).after("after").each(
      [](Quarry& quarry, Commands commands, Reduce<&Tally::folded, Polynomial> folded) {
        quarry.entity = commands.spawn(Velocity{});
        folded.add(quarry.entity.id());
      });
  app.system("cull").with<Velocity>().each([](Row row) { row.despawn(); });
  app.system("ranges", Phase::pre_update)
      .with<Likes>()
      .without<Frozen>()
      .each_chunk([](Columns<const Health> health, Reduce<&Totals::count, Polynomial> sizes) {
        sizes.add(health.size());
      });
  app.system("quota", Phase::pre_update)
      .with<Stun>()
      .where([](const Score& score) { return score.points % 3 != 0; })
      .each([](Score& score, const Health& health) { score.points += health.max % 2 + 1; });
  app.system("spread", Phase::post_update)
      .changed<Stun>()
      .each([](Entity entity, Lookup<Stun> stuns) {
        for (std::uint32_t step = 250; step < 300; ++step) {
          stuns.try_modify({entity.index() + step, 1}, [](Stun& stun) { stun.ticks += 100; });
        }
      });
  app.system("infect", Phase::post_update)
      .changed<Health>()
      .each([](Entity entity, Lookup<Health> healths) {
        if (entity.index() % 16 != 1) return;
        healths.try_modify({entity.index() + 3000, 1}, [](Health& health) { ++health.max; });
      });
}

}  // namespace

TEST_CASE("matches come in the order of rows, however many there are") {
  TidalWorld sim(1, GENERATE(1, 1000));
  World& world = sim.world;
  std::map<std::string, Entities> seen;
  const auto log = [&](const std::string& name) {
    return [&into = seen[name]](Entity entity) { into.push_back(entity); };
  };
  sim.app.system("stunned").with<Stun>().each(log("stunned"));
  sim.app.system("fans").with<Likes>(sim.hero).without<Frozen>().each(log("fans"));
  sim.app.system("free").without<Stun>().without<Likes>(sim.hero).each(log("free"));
  sim.app.system("restunned").changed<Stun>().each(log("restunned"));
  sim.app.system("hurt").changed<Health>().each(log("hurt"));
  sim.app.system("select").run(
      [&](Select<With<Likes, Gear>> related) { related.each(log("select")); });
  std::map<Entity, std::pair<int, int>> healths;
  for (int round = 0; round < 12; ++round) {
    CAPTURE(round);
    sim.stir(round);
    for (auto& [name, entities] : seen) entities.clear();
    sim.tick();
    const Entities stunned = sim.scan([&](Entity entity) { return world.has<Stun>(entity); });
    CHECK(seen["stunned"] == stunned);
    CHECK(world.select({.all_of = {{&world.type<Stun>()}}}) == stunned);
    CHECK(world.query().with<Stun>().count() == stunned.size());
    Entities looped;
    world.query().each([&](Entity entity, const Stun&) { looped.push_back(entity); });
    CHECK(looped == stunned);
    CHECK(seen["fans"] == sim.scan([&](Entity entity) {
      return world.relation<Likes>(entity, sim.hero) && !world.has<Frozen>(entity);
    }));
    CHECK(seen["free"] == sim.scan([&](Entity entity) {
      return !world.has<Stun>(entity) && !world.relation<Likes>(entity, sim.hero);
    }));
    CHECK(seen["select"] == sim.scan([&](Entity entity) {
      return world.has<Likes>(entity) && world.has<Gear>(entity);
    }));
    CHECK(seen["restunned"] == sim.scan([&](Entity entity) {
      return world.has<Stun>(entity) && world.get<Stun>(entity).ticks == round;
    }));
    CHECK(seen["hurt"] == sim.scan([&](Entity entity) {
      if (!world.has<Health>(entity)) return false;
      const Health health = world.get<Health>(entity);
      const auto [known, is_new] = healths.try_emplace(entity, health.current, health.max);
      const std::pair now(health.current, health.max);
      return std::exchange(known->second, now) != now || is_new;
    }));
  }
}

TEST_CASE("skipping rows and jobs changes no bit of a result") {
  const auto [workers, reclaimed] = GENERATE(std::pair<std::size_t, std::size_t>(1, 1),
                                             std::pair<std::size_t, std::size_t>(4, 1000));
  TidalWorld sim(workers, reclaimed);
  add_order_sensitive_systems(sim.app, sim.hero);
  std::uint64_t history = 0;
  for (int round = 0; round < 18; ++round) {
    sim.stir(round);
    history = Polynomial()(history, host::checksum_of_changes(sim.app, [&] { sim.tick(); }).total);
    if (sim.world.resource<Score>().points % 3 == 0) ++sim.world.resource<Score>().points;
  }
  // These were recorded with a library that ran every job and tested every row.
  CHECK(history == 0x17470A13489D3281);
  CHECK(sim.world.hash() == 0xD3CAC043D7928020);
}

TEST_CASE_METHOD(Sim, "a loop on the world meets the later rows that it makes matches") {
  const Entities all = spawn_numbered(several_chunks);
  const std::size_t step = 700;
  Entities met;
  const auto chain = [&](Query<> query, const std::function<void(Entity)>& make_match) {
    make_match(all[100]);
    query.each([&](Entity entity) {
      met.push_back(entity);
      make_match(all[(entity.index() - all[0].index() + step) % all.size()]);
    });
  };
  SECTION("by adding a sparse component") {
    chain(world.query().with<Stun>(), [&](Entity entity) { world.set(entity, Stun{}); });
  }
  SECTION("by relating") {
    chain(world.query().with<Likes>(all[0]),
          [&](Entity entity) { world.relate<Likes>(entity, all[0]); });
  }
  SECTION("by changing a sparse component in a nested loop") {
    for (const Entity entity : all) world.set(entity, Stun{});
    Query<> changed = world.query().changed<Stun>();
    changed.each([] {});
    chain(changed, [&](Entity chosen) {
      world.query().each([&](Entity entity, Stun& stun) { stun.ticks += entity == chosen; });
    });
  }
  SECTION("by changing a table component") {
    Query<> changed = world.query().changed<Health>();
    changed.each([] {});
    chain(changed, [&](Entity entity) { world.set(entity, Health{-1}); });
  }
  CHECK(met == Entities{all[100], all[800], all[1500], all[2200], all[2900]});
}

TEMPLATE_TEST_CASE("a system meets the later rows that it changes by a look-up", "", Health, Stun) {
  Sim sim(1, {});
  const Entities all = sim.world.spawn_many(several_chunks, [](std::size_t) { return TestType{}; });
  Entities met;
  sim.app.system("spread").changed<TestType>().each(
      [&](Entity entity, const Tick& now, Lookup<TestType> values) {
        if (now.number == 1) return;
        met.push_back(entity);
        if (entity == all[100]) values.set(all[2900], {7});
      });
  sim.tick();
  sim.world.set(all[100], TestType{7});
  sim.tick();
  CHECK(met == Entities{all[100], all[2900]});
}

TEST_CASE_METHOD(Sim, "a system is given no rows but near those that can match") {
  const Entities all = spawn_numbered(30'000);
  for (const Entity entity : all) world.set(entity, Name{});
  for (const std::size_t k : {5U, 20'000U}) {
    world.set(all[k], Stun{});
    world.relate<Likes>(all[k], all[0]);
  }
  std::size_t most = 2;
  SECTION("sparse") {
    app.system("few").with<Stun>().each([] {});
  }
  SECTION("related") {
    app.system("few").with<Likes>().each([] {});
  }
  SECTION("related to one") {
    app.system("few").with<Likes>(all[0]).each([] {});
  }
  SECTION("changed, sparse") {
    app.system("few").changed<Name>().each([] {});
  }
  SECTION("added, sparse") {
    app.system("few").added<Name>().each([] {});
    most = 0;
  }
  SECTION("changed, table") {
    app.system("few").changed<Health>().each([] {});
    most = 1024;
  }
  tick();
  world.set(all[5], Health{-1}, Name{"changed"});
  std::size_t rows = 0;
  for (const SpanReport& span : app.tick().spans) rows += span.rows;
  CHECK(rows <= most);
  CHECK((rows != 0) == (most != 0));
}

}  // namespace orrery::test
