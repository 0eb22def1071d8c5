#include "sim.hpp"

namespace orrery::test {
namespace {

using Removal = std::tuple<Entity, Entity, Cause>;
using Removals = std::vector<Removal>;

template <class R>
void log_removals(World& world, Removals& log, std::optional<Entity> target = {}) {
  world.on_remove<R>(
      "log",
      [&log](World&, const Change<R>& link) {
        log.emplace_back(link.entity, link.target, link.cause);
      },
      target);
}

}  // namespace

TEST_CASE_METHOD(Sim, "a relation has a value for each target, and is found from both ends") {
  const Entities e = spawn_numbered(4);
  const std::size_t archetypes = world.stats().archetypes;
  world.relate(e[0], e[3], Likes{3});
  world.relate(e[0], e[1], Likes{1});
  world.relate(e[0], e[2], Likes{2});
  world.relate(e[2], e[1], Likes{21});
  world.relate(e[0], e[3], Likes{30});

  CHECK(world.targets<Likes>(e[0]) == Entities{e[3], e[1], e[2]});
  CHECK(world.sources<Likes>(e[1]) == Entities{e[0], e[2]});
  CHECK(world.relation<Likes>(e[0], e[3]).value().how_much == 30);
  CHECK(world.relation<Likes>(e[2], e[1]).value().how_much == 21);
  CHECK_FALSE(world.relation<Likes>(e[1], e[0]));
  CHECK_FALSE(world.has<Likes>(e[1]));
  CHECK_FALSE(world.has<ChildOf>(e[0]));
  CHECK(world.stats().relations == 4);
  CHECK(world.stats().archetypes == archetypes);

  world.unrelate<Likes>(e[0], e[3]);
  world.unrelate<Likes>(e[0], e[3]);
  CHECK(world.targets<Likes>(e[0]) == Entities{e[1], e[2]});
  world.remove<Likes>(e[0]);
  CHECK_FALSE(world.has<Likes>(e[0]));
  CHECK(world.sources<Likes>(e[1]) == Entities{e[2]});
}

TEST_CASE_METHOD(Sim, "a query's relation term names one target or any") {
  const Entities e = spawn_numbered(4);
  world.relate<Likes>(e[0], e[2]);
  world.relate<Likes>(e[0], e[3]);
  world.relate<Likes>(e[1], e[3]);
  CHECK(world.query().with<Likes>().entities() == Entities{e[0], e[1]});
  CHECK(world.query().with<Likes>(e[2]).entities() == Entities{e[0]});
  CHECK(world.query().without<Likes>().entities() == Entities{e[2], e[3]});
  CHECK(world.query().with<Likes>().without<Likes>(e[2]).entities() == Entities{e[1]});
}

TEST_CASE_METHOD(Sim, "a relation's removal gives its cause") {
  const Entities e = spawn_numbered(4);
  Removals log;
  log_removals<Likes>(world, log);
  world.relate<Likes>(e[0], e[1]);
  world.relate<Likes>(e[0], e[2]);
  world.relate<Likes>(e[0], e[3]);
  world.unrelate<Likes>(e[0], e[1]);
  world.despawn(e[2]);
  world.despawn(e[0]);
  CHECK(log == Removals{{e[0], e[1], Cause::removed},
                        {e[0], e[2], Cause::target_despawned},
                        {e[0], e[3], Cause::despawned}});
  CHECK(world.sources<Likes>(e[3]).empty());
  CHECK(world.stats().relations == 0);
}

TEST_CASE_METHOD(Sim, "a cascade goes from target to sources, and only by cascading relations") {
  const Entities e = spawn_numbered(5);
  world.relate<ChildOf>(e[1], e[0]);
  world.relate<ChildOf>(e[2], e[1]);
  world.relate<ChildOf>(e[3], e[2]);
  world.relate<Likes>(e[4], e[2]);
  CHECK(world.despawn_many({&e[1], 1}) == 3);
  CHECK(sorted(world.query().entities()) == Entities{e[0], e[4]});
  CHECK(world.stats().relations == 0);
}

TEST_CASE_METHOD(Sim, "a cascade deeper than any stack completes") {
  const Entities chain = spawn_numbered(150'000);
  for (std::size_t i = 1; i < chain.size(); ++i) world.relate<ChildOf>(chain[i], chain[i - 1]);
  CHECK(world.despawn_many({chain.data(), 1}) == chain.size());
  CHECK(world.size() == 0);
}

TEST_CASE_METHOD(
    Sim, "despawned entities that relate to each other, in a cycle or to self, each die once") {
  const Entities e = spawn_numbered(5);
  const std::pair<int, int> links[] = {{0, 1}, {1, 2}, {2, 0}, {3, 3}, {4, 0}, {4, 3}};
  for (const auto& [source, target] : links) {
    world.relate<ChildOf>(e[source], e[target]);
    world.relate<Likes>(e[target], e[source]);
  }
  Entities died;
  Removals children;
  Removals likes;
  world.on_despawned("log", [&](World&, Entity entity) { died.push_back(entity); });
  log_removals<ChildOf>(world, children);
  log_removals<Likes>(world, likes);

  SECTION("in a batch") { CHECK(world.despawn_many(world.query().entities()) == 5); }
  SECTION("in each") {
    world.query().each([&](Entity entity) { world.despawn(entity); });
  }
  SECTION("in a for loop") {
    for (const Entity entity : world.query()) CHECK(world.despawn(entity));
  }
  SECTION("by a system") {
    app.system("reap").each([](Row row) { row.despawn(); });
    tick();
  }
  CHECK(sorted(died) == e);
  CHECK(children.size() == 6);
  CHECK(likes.size() == 6);
  CHECK(world.size() == 0);
  CHECK(world.stats().relations == 0);
}

TEST_CASE_METHOD(Sim, "a unit survives one batch that despawns both of its targets") {
  const Entities e = spawn_numbered(3);
  world.relate<Likes>(e[2], e[0]);
  world.relate<Likes>(e[2], e[1]);
  Removals log;
  log_removals<Likes>(world, log);
  world.despawn_many({e.data(), 2});
  CHECK(world.get<Health>(e[2]).current == 2);
  CHECK_FALSE(world.has<Likes>(e[2]));
  CHECK(sorted(log) ==
        Removals{{e[2], e[0], Cause::target_despawned}, {e[2], e[1], Cause::target_despawned}});
}

TEST_CASE_METHOD(
    Sim, "an observer of a despawned target's relation can queue an addition to the source") {
  const Entity source = world.spawn(Health{});
  const Entity target = world.spawn();
  world.relate<Likes>(source, target);
  world.on_remove<Likes>(
      "mourn", [](World& whole, const Change<Likes>& link) { whole.set(link.entity, Frozen{}); });
  world.despawn(target);
  CHECK_FALSE(world.has<Frozen>(source));
  world.flush();
  CHECK(world.has<Frozen>(source));
  CHECK_FALSE(world.has<Likes>(source));
}

TEST_CASE_METHOD(Sim, "removing a relation to all targets notifies an observer of one target") {
  const Entities e = spawn_numbered(4);
  Removals log;
  log_removals<Likes>(world, log, e[2]);
  for (const Entity target : e) world.relate<Likes>(e[0], target);
  world.remove<Likes>(e[0]);
  CHECK(log == Removals{{e[0], e[2], Cause::removed}});
}

TEST_CASE_METHOD(Sim,
                 "an observer gets a new relation's value, and is not notified of an overwrite") {
  const Entities e = spawn_numbered(3);
  Numbers any;
  Numbers one;
  const auto into = [](Numbers& log) {
    return [&log](World&, const Change<Likes>& link) { log.push_back(link.value.how_much); };
  };
  world.on_add<Likes>("any", into(any));
  world.on_add<Likes>("one", into(one), e[2]);
  world.relate(e[0], e[1], Likes{1});
  world.relate(e[0], e[2], Likes{2});
  world.relate(e[0], e[2], Likes{3});
  CHECK(any == Numbers{1, 2});
  CHECK(one == Numbers{2});
}

TEST_CASE_METHOD(Sim, "a system follows relations both ways, and may write their values") {
  const Entities e = spawn_numbered(3);
  world.relate(e[0], e[2], Likes{1});
  world.relate(e[0], e[1], Likes{2});
  world.relate(e[1], e[2], Likes{4});
  app.system("sum").each([](Entity entity, Health& health, Relations<const Likes> likes) {
    health = {0, static_cast<int>(likes.from(entity).size())};
    for (const auto link : likes.to(entity)) health.current += link.value.how_much;
  });
  app.system("grow").run([&](Relations<Likes> likes) {
    for (const auto link : likes.from(e[0])) link.value.how_much *= 10;
    CHECK(likes.target(e[0]) == e[2]);
    CHECK(likes.target(e[2]) == Entity{});
    CHECK(likes.find(e[1], e[0]) == nullptr);
    CHECK(likes.find(e[0], e[1])->how_much == 20);
    CHECK(likes.to(Entity(2, 99)).empty());
  });
  tick();
  CHECK(world.get<Health>(e[2]).current == 14);
  CHECK(world.get<Health>(e[1]).current == 20);
  CHECK(world.get<Health>(e[0]).max == 2);
}

}  // namespace orrery::test
