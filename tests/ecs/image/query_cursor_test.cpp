#include "restore.hpp"

namespace orrery::test {
namespace {

/// The queries that the latest build function made, in order.
std::vector<Query<>> built_queries;

/// A world of three entities, under a plugin whose build function makes the given queries.
class QueryingGame {
 public:
  using Make = std::vector<Query<>> (*)(World&);

  explicit QueryingGame(Make make) {
    static Make making;
    making = make;
    sim.app.add_plugin({.name = "game", .build = [](App& app) {
                          app.define<Position, Health>();
                          built_queries = making(app.world());
                        }});
    queries_ = std::exchange(built_queries, {});
    for (Entity& entity : entities_) entity = sim.world.spawn(Position{}, Health{});
  }

  /// Returns how many changes the query has not seen yet, and marks them as seen.
  std::size_t read(std::size_t query) { return queries_.at(query).entities().size(); }
  void move(std::size_t entity) {
    sim.world.modify<Position>(entities_.at(entity), [](Position& position) { ++position.at.x; });
  }

  Sim sim;

 private:
  std::vector<Query<>> queries_;
  std::array<Entity, 3> entities_;
};

std::vector<Query<>> one_mover(World& world) { return {world.query().changed<Position>()}; }

std::vector<Query<>> two_movers(World& world) {
  return {world.query().changed<Position>(), world.query().changed<Position>()};
}

}  // namespace

TEST_CASE("a query keeps its cursor when new queries are made before it") {
  QueryingGame before(one_mover);
  before.read(0);
  before.move(0);
  QueryingGame after([](World& world) -> std::vector<Query<>> {
    return {world.query().changed<Health>(), world.query().changed<Position>().with<Health>(),
            world.query(), world.query().changed<Position>()};
  });
  CHECK(save_and_restore(before.sim, after.sim).empty());
  CHECK(after.read(0) == 3);
  CHECK(after.read(1) == 3);
  CHECK(after.read(3) == 1);
}

TEST_CASE("a query keeps its cursor when its other filters are edited") {
  QueryingGame before(one_mover);
  before.read(0);
  before.move(0);
  QueryingGame after([](World& world) -> std::vector<Query<>> {
    return {world.query().changed<Position>().with<Health>()};
  });
  save_and_restore(before.sim, after.sim);
  CHECK(after.read(0) == 1);
}

TEST_CASE("queries that are alike keep their cursors under one build, and miss nothing under two") {
  QueryingGame before(two_movers);
  before.read(1);
  before.move(0);
  before.read(0);
  before.move(1);
  QueryingGame after(two_movers);
  const bool new_build = GENERATE(false, true);
  if (new_build) host::mark_new_build(after.sim.app, "game");
  CHECK(save_and_restore(before.sim, after.sim).size() == (new_build ? 1 : 0));
  CHECK(after.read(0) == (new_build ? 2 : 1));
  CHECK(after.read(1) == 2);
}

TEST_CASE("a new query that is like an old one still sees every entity in its first run") {
  QueryingGame before(one_mover);
  before.read(0);
  QueryingGame after(two_movers);
  CHECK_THAT(save_and_restore(before.sim, after.sim).at(0), Contains("cannot be told apart"));
  CHECK(after.read(0) == 3);
  CHECK(after.read(1) == 3);
}

}  // namespace orrery::test
