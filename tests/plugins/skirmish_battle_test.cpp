#include "game.hpp"
#include "skirmish/messages.hpp"

namespace skirmish::battle_test {
namespace {

using orrery::test::Game;
using orrery::test::optimised;

/// Runs skirmish with no armies, so that a test can set up a fight unit by unit.
struct Arena : Game {
  Arena() : Game(SKIRMISH_FILE, {{"units", "0"}}) {}

  template <class Side>
  Entity soldier(Vec2 at, Weapon weapon = {.stun_chance = 0}) {
    return world.spawn(Soldier{.position = {at}, .destination = {at}, .weapon = weapon}, Side{});
  }

  /// Spawns a unit that never moves or shoots.
  template <class Side>
  Entity dummy(Vec2 at) {
    return world.spawn(Position{at}, HitPoints{}, Side{});
  }

  float hit_points_of(Entity unit) { return world.get<HitPoints>(unit).left; }
};

TEST_CASE("skirmish deploys the units asked for, in named squads of two armies") {
  Game game(SKIRMISH_FILE, {{"units", "101"}});
  CHECK(game.count<Soldier, Red, MemberOf>() == 51);
  CHECK(game.count<Soldier, Blue, MemberOf>() == 50);
  CHECK(game.count<Squad>() == 6);
  for (const Entity entity : game.world.query().with<Squad>()) {
    const auto squad = game.world.get<Squad>(entity);
    const std::vector<Entity> members = game.world.sources<MemberOf>(entity);
    CHECK_FALSE(squad.name.empty());
    CHECK(members.size() == squad.size);
    CHECK(game.world.has<Red>(members.back()) == (squad.team == Team::red));
  }
}

TEST_CASE("a unit targets the nearest enemy, and the next once that one is gone") {
  Arena arena;
  const Entity unit = arena.soldier<Red>({0, 0});
  arena.dummy<Red>({1, 0});
  const Entity far = arena.dummy<Blue>({0, 500});
  const Entity near = arena.dummy<Blue>({-100, 0});
  arena.run(1);
  CHECK(arena.world.targets<Targets>(unit) == std::vector{near});
  arena.world.despawn(near);
  arena.run(20);
  CHECK(arena.world.targets<Targets>(unit) == std::vector{far});
}

TEST_CASE("a unit closes to its range, shoots once a reload, and scores the kill") {
  Arena arena;
  const Entity unit = arena.soldier<Blue>({0, 0});
  const Entity victim = arena.dummy<Red>({20, 0});
  int hits = 0;
  arena.world.on_event<Damage>("hits", [&](orrery::World&, const Damage&) { ++hits; });
  arena.run(100);
  CHECK(hits == 0);
  arena.run(240);
  CHECK(hits == 4);
  CHECK(arena.hit_points_of(victim) == Approx(60).margin(20));
  CHECK(arena.world.get<Position>(unit).at.x == Approx(8.5).margin(0.6));
  arena.run(1100);
  CHECK_FALSE(arena.world.alive(victim));
  CHECK(arena.world.resource<Score>().blue == 1);
  CHECK(arena.world.resource<Score>().red == 0);
}

TEST_CASE("two fatal hits in one tick are one death, and a hit on a dead unit is ignored") {
  Arena arena;
  const Entity victim = arena.dummy<Blue>({});
  const Damage fatal{.victim = victim, .amount = 100};
  arena.world.emit_many(std::array{fatal, fatal});
  arena.run(1);
  CHECK_FALSE(arena.world.alive(victim));
  arena.world.emit(fatal);
  arena.run(2);
  CHECK(arena.world.resource<Score>().red == 1);
}

TEST_CASE("a shield cancels one hit, and another only when it has recharged") {
  Arena arena;
  const Entity victim = arena.dummy<Red>({});
  arena.world.set(victim, Shield{.recharge_seconds = 1});
  const Damage hit{.victim = victim, .amount = 10};
  CHECK(arena.verdict_of(Damage{.victim = victim, .amount = 10, .stun_seconds = 9}) == "shielded");
  CHECK_FALSE(arena.world.has<Stunned>(victim));
  CHECK(arena.verdict_of(hit) == "accepted");
  arena.run(60);
  CHECK(arena.verdict_of(hit) == "shielded");
  CHECK(arena.hit_points_of(victim) == 90);
}

TEST_CASE("a stunned unit neither moves nor shoots until it recovers") {
  Arena arena;
  const Entity unit = arena.soldier<Red>({0, 0}, {.stun_chance = 1});
  const Entity enemy = arena.dummy<Blue>({5, 0});
  arena.world.set(unit, Destination{{0, 9}});
  arena.world.emit(Damage{.victim = unit, .stun_seconds = 1});
  arena.run(58);
  CHECK(arena.world.get<Position>(unit).at == Vec2{});
  CHECK(arena.hit_points_of(enemy) == 100);
  arena.run(6);
  CHECK_FALSE(arena.world.has<Stunned>(unit));
  CHECK(arena.hit_points_of(enemy) < 100);
  CHECK(arena.world.has<Stunned>(enemy));
}

TEST_CASE("a squad that is down to a tenth is disbanded with its survivors, and replaced") {
  Game game(SKIRMISH_FILE, {{"units", "40"}});
  const Entity squad = game.world.query().with<Squad>().entities().front();
  const std::vector<Entity> members = game.world.sources<MemberOf>(squad);
  game.app.set_enabled("attack", false);
  game.world.despawn_many(std::span(members).subspan(3));
  game.run(30);
  CHECK(game.count<Soldier>() == 23);
  game.world.despawn(members[2]);
  game.run(36);
  CHECK_FALSE(game.world.alive(squad));
  CHECK_FALSE(game.world.alive(members[0]));
  CHECK(game.count<Soldier, Red>() == 20);
  CHECK(game.count<Soldier, Blue>() == 20);
}

TEST_CASE("a battle has deaths on both sides within 600 ticks") {
  Game game(SKIRMISH_FILE, optimised ? orrery::Settings{} : orrery::Settings{{"units", "200"}});
  CHECK(game.count<Soldier>() == (optimised ? 20'000 : 200));
  game.run(600);
  CHECK(game.world.resource<Score>().red > 0);
  CHECK(game.world.resource<Score>().blue > 0);
}

TEST_CASE("a battle goes on for 3,000 ticks to the same hash at 1, 2 and 8 workers") {
  const std::size_t units = optimised ? 4000 : 80;
  const auto hash_at = [&](std::size_t workers) {
    Game game(SKIRMISH_FILE, {{"units", std::to_string(units)}},
              orrery::test::in_small_chunks(workers));
    game.run(2400);
    const Score earlier = game.world.resource<Score>();
    game.run(600);
    const Score score = game.world.resource<Score>();
    CHECK(score.red + score.blue > earlier.red + earlier.blue);
    CHECK(game.count<Soldier>() <= units);
    CHECK(game.count<Soldier>() + 50 > units * 98 / 100);
    return game.world.hash();
  };
  const std::uint64_t hash = hash_at(1);
  CHECK(hash_at(2) == hash);
  CHECK(hash_at(8) == hash);
}

TEST_CASE("the seed decides the battle") {
  const auto hash_of = [](const char* seed) {
    return Game(SKIRMISH_FILE, {{"units", "40"}, {"seed", seed}}).world.hash();
  };
  CHECK(hash_of("7") == hash_of("7"));
  CHECK(hash_of("7") != hash_of("8"));
}

TEST_CASE("skirmish and million run side by side in one world") {
  Game game(SKIRMISH_FILE, {{"units", "40"}});
  game.app.add_plugin(orrery::bench::load_plugin(MILLION_FILE), {{"entities", "100"}});
  game.run(10);
  CHECK(game.world.size() == 40 + 2 + 100);
}

}  // namespace
}  // namespace skirmish::battle_test
