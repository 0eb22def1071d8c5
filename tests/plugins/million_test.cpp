#include <bit>
#include <cmath>

#include "allocation_counter.hpp"
#include "game.hpp"
#include "million/types.hpp"

namespace million {
namespace {

using orrery::Entity;
using orrery::Vec3;
using orrery::test::Game;
using orrery::test::optimised;

Game start(int entities, const orrery::AppOptions& options = {.workers = 2}) {
  return {MILLION_FILE, {{"entities", std::to_string(entities)}}, options};
}

#ifdef NDEBUG
TEST_CASE("the million world has its known totals after 200 ticks") {
  Game game(MILLION_FILE, {}, {.workers = GENERATE(1U, 2U, 8U)});
  game.run(200);
  CHECK(game.world.size() == 1'000'000);
  CHECK(game.world.resource<Totals>().near_camera == 65824);
  CHECK(game.world.resource<Totals>().healthy == 160172);
  CHECK(game.world.resource<Totals>().visible == 24257);
}
#endif

TEST_CASE("million has the same hash at 1, 2 and 8 workers") {
  const auto hash_at = [](std::size_t workers, int ticks) {
    Game game = start(optimised ? 200'000 : 2000, orrery::test::in_small_chunks(workers));
    game.run(ticks);
    return game.world.hash();
  };
  const int ticks = optimised ? 200 : 20;
  const std::uint64_t hash = hash_at(1, ticks);
  CHECK(hash_at(2, ticks) == hash);
  CHECK(hash_at(8, ticks) == hash);
  CHECK(hash_at(1, ticks - 1) != hash);
}

TEST_CASE("million fills its slots in order with bodies, characters, props and NPCs") {
  Game game = start(205);
  const auto slots_of = [&]<class Bundle>(const Bundle&) {
    const std::vector<Entity> all = game.world.query().exactly<Bundle>().entities();
    REQUIRE(all.back().index() - all.front().index() + 1 == all.size());
    return std::pair<int, int>(all.front().index(), all.back().index());
  };
  CHECK(slots_of(Body{}) == std::pair(0, 142));
  CHECK(slots_of(Character{}) == std::pair(143, 183));
  CHECK(slots_of(Prop{}) == std::pair(184, 195));
  CHECK(slots_of(Npc{}) == std::pair(196, 204));
  CHECK(game.world.bundle("Npc").components.size() == 6);
  CHECK_THROWS_WITH(start(-1), Contains("entities"));
}

TEST_CASE("one tick takes an NPC through each of million's systems") {
  Game game = start(0);
  const float dt = 1.0 / 60;
  const Entity npc = game.world.spawn(Npc{}, Transform{.position = {4095.99F, 0, 7}},
                                      Velocity{.linear = {6, 0, 0}}, Mass{2}, Health{50},
                                      Sprite{.frame = 58}, AI{.state = 7});
  game.run(1);

  const float fall = -(9.81F * 2 * dt);
  const Vec3 position{4095.99F + 6 * dt - 4096, fall * dt + 4096, 7};
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  CHECK(game.world.get<Velocity>(npc).linear == Vec3{6, fall, 0});
  CHECK(game.world.get<Transform>(npc).position == position);
  CHECK(game.world.get<Health>(npc).current == 50 - 0.001F * dt);
  CHECK(game.world.get<AI>(npc).state == 0);
  CHECK(game.world.get<AI>(npc).target == (bits(4095.99F) & 0xFFFF));
  CHECK(game.world.get<Sprite>(npc).frame == 59);
  CHECK(game.world.get<Sprite>(npc).anim_id == (bits(position.x) ^ bits(position.z)));
  CHECK(game.world.resource<Totals>().visible == 1);
  game.run(1);
  CHECK(game.world.resource<Totals>().visible == 0);
}

TEST_CASE("in million, the dead are gone before they can be counted as visible") {
  Game game = start(0);
  const Entity living = game.world.spawn(Npc{}, Transform{.position = {5, 5, 5}});
  const Entity dying = game.world.spawn(Npc{}, Transform{.position = {5, 5, 5}}, Health{1e-6F});
  game.run(1);
  CHECK(game.world.alive(living));
  CHECK_FALSE(game.world.alive(dying));
  CHECK(game.world.resource<Totals>().visible == 1);
}

TEST_CASE(
    "steering sets the horizontal velocity before the entity moves, and the last input wins") {
  Game game = start(0);
  const Entity body = game.world.spawn(Body{}, Transform{.position = {9, 9, 9}}, Mass{0},
                                       Velocity{.linear = {1, 2, 3}});
  game.world.emit(Steer{body, 1, 1});
  CHECK(game.verdict_of(Steer{body, 8, -8}) == "accepted");
  CHECK(game.world.get<Velocity>(body).linear == Vec3{8, 2, -8});
  CHECK(game.world.get<Transform>(body).position.x == 9 + 8 * game.world.tick().dt);
}

TEST_CASE("steering is refused, with the reason, where it cannot apply") {
  Game game = start(0);
  const Entity dead = game.world.spawn(Body{});
  game.world.despawn(dead);
  const Entity body = game.world.spawn(Body{}, Mass{0});
  CHECK_THAT(game.verdict_of(Steer{dead, 1, 1}), Contains("dead"));
  CHECK_THAT(game.verdict_of(Steer{{}, 1, 1}), Contains("dead"));
  CHECK_THAT(game.verdict_of(Steer{game.world.spawn(Mass{}), 1, 1}), Contains("no Velocity"));
  for (const float speed : {8.001F, -8.001F, std::nanf("")}) {
    CHECK_THAT(game.verdict_of(Steer{body, speed, 1}), Contains("[-8, 8]"));
    CHECK_THAT(game.verdict_of(Steer{body, 1, speed}), Contains("[-8, 8]"));
  }
  CHECK(game.world.get<Velocity>(body).linear == Vec3{});
}

TEST_CASE("a steady tick of million allocates nothing, steered or not") {
  Game game = start(optimised ? 200'000 : 2000);
  const Entity body = game.world.spawn(Body{});
  const auto play = [&] {
    for (int i = 0; i < 5; ++i) {
      game.world.emit(Steer{body, 1, 1});
      game.run(3);
    }
  };
  play();
  CHECK(orrery::test::allocations_in(play) == 0);
}

}  // namespace
}  // namespace million
