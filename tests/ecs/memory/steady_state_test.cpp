#include "allocation_counter.hpp"
#include "busy_game.hpp"
#include "sim.hpp"

namespace orrery::test {
namespace {

/// Returns how much the heap grows in the rounds that follow a warm-up.
template <class Round>
std::ptrdiff_t growth_over(int rounds, Round round) {
  for (int i = 0; i < 2000; ++i) round();
  const std::size_t before = live_bytes();
  for (int i = 0; i < rounds; ++i) round();
  return static_cast<std::ptrdiff_t>(live_bytes() - before);
}

#ifdef NDEBUG
constexpr int many_rounds = 1'000'000;
#else
constexpr int many_rounds = 10'000;
#endif

/// The tolerance for the allocator, which may round equal requests differently. A leak of one byte
/// in each round exceeds it.
constexpr std::ptrdiff_t rounding_bytes = 1024;

}  // namespace

TEST_CASE("a steady tick allocates nothing") {
  Sim sim(GENERATE(1, 4));
  App& app = sim.app;
  const Entities units = sim.world.spawn_many(several_chunks, [](std::size_t k) {
    return Character{.health = {static_cast<int>(k)}, .name = {long_text(0)}};
  });
  sim.world.on_add<Stun>(
      "freeze", [](World& world, const Change<Stun>& stun) { world.set(stun.entity, Frozen{}); });
  sim.world.on_event<Hit>("tally",
                          [](World& world, const Hit&) { ++world.resource<Score>().points; });
  app.system("move").each([](Position& position, Name& name, Random random) {
    position.at.x += random.uniform();
    name.text[0] ^= 1;
  });
  app.system("moved").changed<Position>().each([](Count<&Totals::count> count) { count.add(); });
  app.system("churn")
      .where([](const Health& health) { return health.current % 100 == 0; })
      .each([&](Entity self, const Stun* stun, Commands commands, Emitter<Hit> hits) {
        const Entity spark = commands.spawn(Gear{.owner = self}, Stun{});
        commands.relate<Likes>(spark, units[1]);
        hits.emit_many(std::array{Hit{0, spark}, Hit{1, spark}});
        stun == nullptr ? commands.set(self, Stun{}) : commands.remove<Stun>(self);
        commands.remove<Frozen>(self);
      });
  app.system("fade").with<Gear>().each([](Row row) { row.despawn(); });
  app.system("block").run([](Events<Hit> hits) {
    for (const auto& hit : hits) {
      if (hit->damage == 0) hit.cancel("a reason too long for a string to hold in itself");
    }
  });
  app.system("slow").every_ticks(3).run(
      [](Events<const Hit> hits, Select<Health, With<Stun>> stunned) {
        hits.drain();
        stunned.each([](Health& health) { ++health.max; });
      });

  sim.tick(30);
  CHECK(allocations_in([&] { sim.tick(30); }) == 0);
  CHECK(sim.world.resource<Totals>().count == several_chunks);
  CHECK(sim.world.resource<Score>().points == 10 + 59 * 30);
}

TEST_CASE_METHOD(Sim, "memory levels off as relations, targets and observers come and go") {
  const Entity source = world.spawn();
  int told = 0;
  const auto round = [&] {
    const Entity target = world.spawn(Name{long_text(0)});
    const Subscription watch =
        world.on_remove<Likes>("watch", [&](World&, const Change<Likes>&) { ++told; }, target);
    world.relate<Likes>(source, target);
    world.despawn(target);
    world.unsubscribe(watch);
    tick();
  };
  CHECK(growth_over(many_rounds, round) < rounding_bytes);
  CHECK(told > many_rounds);
}

TEST_CASE_METHOD(Sim, "memory levels off as events go unread, and queries come and go") {
  app.system("off").run([](Events<const Join>) {});
  app.set_enabled("off", false);
  const Entity entity = world.spawn(Health{});
  const auto round = [&] {
    static_cast<void>(world.emit_tracked(Join{long_text(0)}));
    world.emit(Hit{});
    world.query().changed<Health>().each([&] { world.set(entity, Health{}); });
    tick();
  };
  CHECK(growth_over(10'000, round) < rounding_bytes);
}

TEST_CASE("every string is freed, whether its entity moved, died or had its slot reused") {
  const auto live = [](std::size_t reclaimed_per_tick) {
    App app({.workers = 2, .world = {.reclaimed_per_tick = reclaimed_per_tick}});
    World& world = app.world();
    const Name name{std::string(10'000, 'a')};
    world.on_add<Frozen>(
        "rename", [&](World& whole, const Change<Frozen>& add) { whole.set(add.entity, name); });
    build_busy_game(app, 50);
    for (int round = 0; round < 20; ++round) {
      const Entities named = world.spawn_many(5, [&](std::size_t) { return Name(name); });
      app.tick();
      world.set(named[0], Frozen{});
      world.remove<Name>(named[1]);
      world.despawn_many(named);
      world.emit(Join{name.text});
    }
  };
  live(1);
  const std::size_t before = live_bytes();
  live(1);
  live(1000);
  const std::size_t after = live_bytes();
  CHECK(after == before);
}

}  // namespace orrery::test
