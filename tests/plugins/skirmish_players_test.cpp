#include <cmath>

#include "game.hpp"
#include "skirmish/messages.hpp"

namespace skirmish::players_test {
namespace {

/// Runs skirmish with two players and no armies. The battlefield reaches 20 m from the origin.
struct Lobby : orrery::test::Game {
  Lobby() : Game(SKIRMISH_FILE, {{"units", "0"}}) {}

  Entity ada = reply_to(Join{"Ada", Team::blue}).commander;
  Entity bo = reply_to(Join{"Bo", Team::red}).commander;
};

TEST_CASE_METHOD(Lobby, "Join replies with the new commander") {
  CHECK(world.get<Commander>(ada).name == "Ada");
  CHECK(world.get<Commander>(ada).team == Team::blue);
  CHECK(world.get<Commander>(bo).name == "Bo");
}

TEST_CASE_METHOD(Lobby, "Join is refused for a bad name or team") {
  CHECK_THAT(verdict_of(Join{""}), Contains("name"));
  CHECK_THAT(verdict_of(Join{std::string(65, 'x')}), Contains("64 bytes"));
  CHECK_THAT(verdict_of(Join{"Cy", Team{2}}), Contains("team"));
  CHECK(count<Commander>() == 2);
}

TEST_CASE_METHOD(Lobby, "a rush of Joins in one tick cannot overfill the game") {
  world.emit_many(std::vector(9998, Join{"Crowd"}));
  CHECK_THAT(verdict_of(Join{"Late"}), Contains("full"));
  CHECK(count<Commander>() == 10'000);
  CHECK(verdict_of(Leave{ada}) == "accepted");
  CHECK(verdict_of(Join{"Late"}) == "accepted");
}

TEST_CASE_METHOD(Lobby,
                 "Recruit replies with a squad of the commander's team, where it was asked") {
  const Entity squad = reply_to(Recruit{ada, "Owls", 7, {10, -10}}).squad;
  CHECK(world.get<Squad>(squad).name == "Owls");
  CHECK(world.targets<LedBy>(squad) == std::vector{ada});
  CHECK(world.sources<MemberOf>(squad).size() == 7);
  CHECK(count<Soldier, Blue>() == 7);
  for (const Entity unit : world.sources<MemberOf>(squad)) {
    CHECK(distance(world.get<Position>(unit).at, {10, -10}) < 5);
  }
}

TEST_CASE_METHOD(Lobby, "Recruit is refused, at no cost, when it breaks a rule") {
  CHECK_THAT(verdict_of(Recruit{}), Contains("Join"));
  CHECK_THAT(verdict_of(Recruit{.commander = ada, .name = ""}), Contains("name"));
  CHECK_THAT(verdict_of(Recruit{.commander = ada, .size = 0}), Contains("at least one"));
  CHECK_THAT(verdict_of(Recruit{.commander = ada, .size = ~0U}), Contains("only 100"));
  CHECK_THAT(verdict_of(Recruit{.commander = ada, .at = {0, 21}}), Contains("off the battlefield"));
  CHECK(world.size() == 2);
  CHECK(world.get<Commander>(ada).supplies == 100);
}

TEST_CASE_METHOD(Lobby,
                 "supplies cannot be spent twice in a tick, and are restored at one a second") {
  world.emit(Recruit{.commander = ada, .size = 60});
  CHECK_THAT(verdict_of(Recruit{.commander = ada, .size = 41}), Contains("only 40"));
  run(60);
  CHECK(verdict_of(Recruit{.commander = ada, .size = 41}) == "accepted");
  CHECK(world.get<Commander>(bo).supplies == 100);
}

TEST_CASE_METHOD(Lobby, "a squad under orders ignores the enemy until it has arrived") {
  const Entity squad = reply_to(Recruit{.commander = ada, .size = 1}).squad;
  const Entity unit = world.sources<MemberOf>(squad).front();
  const Entity enemy = world.spawn(Position{{4, 4}}, HitPoints{}, Red{});
  CHECK(verdict_of(MoveOrder{ada, squad, {8, 0}}) == "accepted");
  run(110);
  CHECK(world.get<HitPoints>(enemy).left == 100);
  run(20);
  CHECK(world.get<Position>(unit).at == Vec2{8, 0});
  CHECK(world.get<HitPoints>(enemy).left < 100);
}

TEST_CASE_METHOD(Lobby, "only its own commander moves or disbands a squad, and only on the field") {
  const Entity squad = reply_to(Recruit{ada}).squad;
  CHECK_THAT(verdict_of(MoveOrder{bo, squad}), Contains("no such squad"));
  CHECK_THAT(verdict_of(MoveOrder{ada, bo}), Contains("no such squad"));
  CHECK_THAT(verdict_of(MoveOrder{}), Contains("no such squad"));
  CHECK_THAT(verdict_of(Disband{bo, squad}), Contains("no such squad"));
  CHECK_THAT(verdict_of(MoveOrder{ada, squad, {-21, 0}}), Contains("off the battlefield"));
  CHECK_THAT(verdict_of(MoveOrder{ada, squad, {0, std::nanf("")}}),
             Contains("off the battlefield"));
  CHECK(count<UnderOrders>() == 0);
  CHECK(count<Soldier>() == 10);
}

TEST_CASE_METHOD(Lobby, "disbanding a squad takes its units and no others, and scores nothing") {
  const Entity squad = reply_to(Recruit{.commander = ada, .size = 5}).squad;
  reply_to(Recruit{.commander = ada, .size = 3});
  CHECK(verdict_of(Disband{ada, squad}) == "accepted");
  CHECK_THAT(verdict_of(Disband{ada, squad}), Contains("no such squad"));
  CHECK(count<Soldier>() == 3);
  CHECK(world.resource<Score>().red == 0);
}

TEST_CASE_METHOD(Lobby, "a player who leaves takes every squad, even one recruited in that tick") {
  reply_to(Recruit{ada});
  world.emit(Leave{ada});
  CHECK(verdict_of(Recruit{ada}) == "accepted");
  CHECK(world.query().entities() == std::vector{bo});
  CHECK_THAT(verdict_of(Leave{ada}), Contains("no such commander"));
}

}  // namespace
}  // namespace skirmish::players_test
