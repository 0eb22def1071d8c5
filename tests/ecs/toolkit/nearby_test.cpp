#include <array>

#include <orrery/orrery.hpp>

#include "../../catch.hpp"
#include "allocation_counter.hpp"

namespace nearby_test {
namespace {

using namespace orrery;

struct Place {
  Vec3 at;
};
ORRERY_COMPONENT(Place, at);

struct Prey {};
ORRERY_COMPONENT(Prey);

struct Hidden {};
ORRERY_SPARSE_COMPONENT(Hidden);

struct Hunter {
  Entity nearest;
  Entity second;
  int in_sight = 0;
};
ORRERY_COMPONENT(Hunter, nearest, second, in_sight);

void look(const Place& place, Hunter& hunter,
          Nearby<&Place::at, With<Prey>, Without<Hidden>> prey) {
  hunter = {};
  if (const auto found = prey.nearest(place.at, 10)) hunter.nearest = found->entity;
  std::array<Neighbor<Vec3>, 2> room;
  if (prey.nearest(place.at, 10, room).size() == 2) hunter.second = room[1].entity;
  prey.each_within(place.at, 10, [&](const Neighbor<Vec3>&) { ++hunter.in_sight; });
}

TEST_CASE("Nearby tells whether a test holds for all the neighbours") {
  App app({.workers = 1});
  app.system("look").each([](const Place& place, Hunter& hunter, Nearby<&Place::at> others) {
    const auto above = [](const Neighbor<Vec3>& other) { return other.position.z >= 0; };
    hunter.in_sight = others.all_within(place.at, 10, above) ? 1 : 0;
  });
  const Entity clear = app.world().spawn(Place{{100, 0, 0}}, Hunter{});
  const Entity blocked = app.world().spawn(Place{}, Hunter{});
  app.world().spawn(Place{{0, 0, -2}});
  app.tick();
  CHECK(app.world().get<Hunter>(clear).in_sight == 1);
  CHECK(app.world().get<Hunter>(blocked).in_sight == 0);
}

TEST_CASE("Nearby holds the entities that pass its filters, at this tick's positions") {
  App app({.workers = 2});
  World& world = app.world();
  app.system("look").each<look>();
  const Entity hunter = world.spawn(Place{}, Hunter{});
  const Entity near = world.spawn(Place{{0, 0, 2}}, Prey{});
  const Entity far = world.spawn(Place{{0, 10, 0}}, Prey{});
  world.spawn(Place{{1, 0, 0}}, Prey{}, Hidden{});
  world.spawn(Place{{11, 0, 0}}, Prey{});
  app.tick();
  CHECK(world.get<Hunter>(hunter).nearest == near);
  CHECK(world.get<Hunter>(hunter).second == far);
  CHECK(world.get<Hunter>(hunter).in_sight == 2);

  world.despawn(near);
  app.tick();
  CHECK(world.get<Hunter>(hunter).nearest == far);
  CHECK(world.get<Hunter>(hunter).in_sight == 1);
}

TEST_CASE("Nearby is built after the systems of its phase that move things") {
  App app({.workers = 2});
  Entity found;
  app.system("search").run([&found](Nearby<&Place::at> all) {
    if (const auto nearest = all.nearest({50, 0, 0}, 1)) found = nearest->entity;
  });
  app.system("jump").each([](Place& place) { place.at.x += 50; });
  const Entity jumper = app.world().spawn(Place{});
  app.tick();
  CHECK(found == jumper);
}

TEST_CASE("Nearby gives the same results on any number of workers, and allocates nothing") {
  const auto hash_at = [](std::size_t workers) {
    App app({.workers = workers, .world = {.chunk_bytes = 16 << 10}});
    app.system("wander").each([](Place& place, Random random) {
      place.at = {static_cast<float>(random.below(200)), static_cast<float>(random.below(200)), 0};
    });
    app.system("look").each<look>();
    for (int i = 0; i < 1000; ++i) app.world().spawn(Place{}, Hunter{});
    for (int i = 0; i < 1000; ++i) app.world().spawn(Place{}, Prey{});
    for (int i = 0; i < 3; ++i) app.tick();
    CHECK(test::allocations_in([&] { app.tick(); }) == 0);
    return app.world().hash();
  };
  CHECK(hash_at(1) == hash_at(8));
}

}  // namespace
}  // namespace nearby_test
