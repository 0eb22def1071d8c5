#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <orrery/testing.hpp>
#include <sstream>

#include "../../catch.hpp"
#include "guild.hpp"

namespace guild {
namespace {

using namespace orrery;
using namespace std::chrono_literals;

struct Diary {
  std::vector<std::string> lines;
};
ORRERY_COMPONENT(Diary, lines);

struct Motto {
  std::string text;
};

void build_throwing(App& app) {
  app.on<Cheat>([](Transaction& tx, const Cheat& /*cheat*/) { tx.set(tx.sender(), Member{}); });
  app.system("third").run([](const Tick& tick) {
    if (tick.number == 3) throw std::runtime_error("unlucky");
  });
  app.world().on_spawned(
      "doorman", [](World& /*world*/, Entity /*entity*/) { throw std::runtime_error("no entry"); });
}

TEST_CASE("a test sends inputs to a plugin's file, and reads verdicts, replies and state") {
  TestGame game(GUILD_FILE);
  const Entity ada = game.send(Join{"ada"}).reply().member;
  CHECK(game.world().get<Member>(ada).name == "ada");
  CHECK(game.world().tick().number == 1);

  const auto again = game.send(Join{"ada"});
  CHECK_FALSE(again);
  CHECK(again == "cancelled: that name is taken");
  CHECK(again.get().outcome == Verdict::Outcome::cancelled);
  CHECK((std::ostringstream() << again).str() == "cancelled: that name is taken");
  CHECK_THROWS_WITH(again.reply(),
                    "Join has no reply; its verdict is cancelled: that name is taken");

  Value by_name(game.world().type("Join"));
  by_name.set("name", std::string("bob"));
  CHECK(game.world().alive(std::get<Entity>(game.send(by_name).reply().get("member"))));
}

TEST_CASE("queued inputs share a tick, and keep their verdicts across a restart") {
  TestGame game(GUILD_FILE);
  const auto first = game.queue(Join{"ada"});
  const auto second = game.queue(Join{"ada"});
  CHECK(first == "pending");
  CHECK_THROWS_WITH(first.get(), "Join has no verdict yet; run a tick");
  game.restart();
  game.tick();
  CHECK(first.accepted());
  CHECK(second == "cancelled: that name is taken");
}

TEST_CASE("advance runs a timer's ticks exactly, with the test's settings and tick rate") {
  TestGame game(GUILD_FILE, {.settings = {{"wage", "7"}}, .app = {.tick_rate = 20}});
  const Entity ada = game.send(Join{"ada"}).reply().member;
  CHECK(game.send(Work{30}, ada));
  game.advance(29s + 950ms);
  game.restart();
  CHECK(game.world().get<Member>(ada).gold == 0);
  game.tick();
  CHECK(game.world().get<Member>(ada).gold == 7);
  CHECK(game.world().tick().number == 602);
  CHECK_THROWS_WITH(game.advance(-1s), Contains("moves on by 0 to"));
}

TEST_CASE("the wall clock follows the ticks, and can skip downtime") {
  TestGame game(GUILD_FILE, {.wall_time = 1000});
  CHECK(game.world().tick().wall_time == 1000);
  game.advance(2s);
  CHECK(game.world().tick().wall_time == 1002);
  game.skip_wall_time(1h);
  game.restart();
  game.advance(1s);
  CHECK(game.world().tick().wall_time == 4603);
  CHECK(game.world().tick().time == 3);
}

TEST_CASE("every game has the same secret, unless the test gives one") {
  const auto password = [](const TestOptions& options) {
    return TestGame(GUILD_FILE, options).send(Join{"ada"}).reply().password;
  };
  CHECK(password({}) == password({}));
  CHECK(password({}) != password({.app = {.secret = WorldSecret{1}}}));
}

TEST_CASE("a restart loses a plugin's statics, even while a reply keeps the old code loaded") {
  TestGame game(GUILD_FILE);
  const auto joined = game.send(Join{"ada"});
  const Entity ada = joined.reply().member;
  game.send(Cheat{}, ada);
  CHECK(game.world().get<Member>(ada).gold == 100);
  game.restart();
  game.send(Cheat{}, ada);
  CHECK(game.world().get<Member>(ada).gold == 0);
}

TEST_CASE("a reply with containers outlives its game") {
  const auto joined = TestGame(GUILD_FILE).send(Join{"ada"});
  CHECK(joined.reply().roster == std::vector<std::string>{"ada"});
}

TEST_CASE("a restart keeps the types that no plugin lists") {
  TestGame game(GUILD_FILE);
  const Entity diary = game.world().spawn(Diary{{"dear diary"}});
  game.restart();
  CHECK(game.world().get<Diary>(diary).lines == std::vector<std::string>{"dear diary"});
}

TEST_CASE("linked plugins load beside a file, with settings and assets that outlast a restart") {
  const Plugin herald{.name = "herald", .build = [](App& app) {
                        const auto name = app.setting<std::string>("file", "");
                        app.asset<Motto>(
                            name, [](std::string_view text) { return Motto{std::string(text)}; });
                      }};
  TestGame game(GUILD_FILE, {.assets = {{"motto.txt", "onward"}},
                             .more_plugins = {{herald, {{"file", "motto.txt"}}}}});
  CHECK(game.world().asset<Motto>().text == "onward");
  game.set_asset("motto.txt", "upward");
  game.restart();
  CHECK(game.world().asset<Motto>().text == "upward");
  CHECK(game.send(Join{"ada"}));
}

TEST_CASE("a game that cannot load fails the test, with the cause") {
  CHECK_THROWS_WITH(TestGame("missing.so"),
                    StartsWith("cannot load the plugin missing.so: ") && Contains("No such file"));
  CHECK_THROWS_WITH(TestGame(LIBRARY_FILE), Contains("add ORRERY_PLUGIN"));
  CHECK_THROWS_WITH(TestGame(GUILD_FILE, {.settings = {{"wages", "1"}}}), Contains("wages"));
  CHECK_THROWS_WITH(TestGame(GUILD_FILE, {.settings = {{"wage", "-1"}}}), "the guild is bankrupt");
}

TEST_CASE("a throw in a handler, a system or an observer fails the test") {
  TestGame game(build_throwing);
  CHECK_THROWS_WITH(game.send(Cheat{}), StartsWith("tick 1: handler \"Cheat\" threw: "));
  CHECK_THROWS_WITH(game.tick(10), "tick 3: system \"third\" threw: unlucky");
  game.world().spawn(Member{});
  CHECK_THROWS_WITH(game.world(), "tick 3: observer \"doorman\" threw: no entry");
  CHECK(game.world().tick().number == 3);
}

TEST_CASE("a test that allows throws can read them") {
  TestGame game(build_throwing, {.allow_throws = true});
  CHECK(game.send(Cheat{}).get().outcome == Verdict::Outcome::failed);
  game.tick(10);
  game.world().spawn(Member{});
  REQUIRE(game.failures().size() == 3);
  CHECK(game.failures()[1] == "tick 3: system \"third\" threw: unlucky");
}

TEST_CASE("a throw that no call could report aborts the test") {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGABRT, SIG_DFL);
    close(STDERR_FILENO);
    TestGame(build_throwing).world().spawn(Member{});
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(WTERMSIG(status) == SIGABRT);
}

}  // namespace
}  // namespace guild
