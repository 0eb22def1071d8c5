#include <cstdlib>
#include <orrery/testing.hpp>

#include "../../catch.hpp"
#include "guild.hpp"

namespace guild {
namespace {

using namespace orrery;
using namespace std::chrono_literals;

struct Score {
  std::int64_t points = 0;
};
ORRERY_COMPONENT(Score, points);

struct Total {
  std::int64_t points = 0;
};
ORRERY_RESOURCE(Total, points);

int libc_random() { return std::rand(); }  // NOLINT(concurrency-mt-unsafe)

/// Returns the failure of a script that sends Cheat in ticks 11 and 12, or "" if there is none.
std::string divergence(const TestPlugin& plugin, const TestOptions& options = {}) {
  try {
    check_determinism(
        plugin,
        [](TestGame& game) {
          const Entity player = game.world().spawn(Member{"ada"}, Score{});
          game.tick(10);
          game.send(Cheat{}, player);
          game.send(Cheat{}, player);
          game.tick(100);
        },
        options);
  } catch (const TestFailure& failure) {
    return failure.what();
  }
  return "";
}

TEST_CASE("a deterministic game passes, whatever its script does between ticks") {
  const TestPlugin lottery = [](App& app) {
    app.system("draw").each([](const Tick& tick, Score& score, Random random) {
      score.points += random.below(static_cast<std::uint32_t>(tick.wall_time));
    });
    app.system("sum").each(
        [](const Score& score, Sum<&Total::points> sum) { sum.add(score.points); });
  };
  int calls = 0;
  const auto script = [&](TestGame& game) {
    ++calls;
    World& world = game.world();
    world.spawn_many(3000, [](std::size_t /*index*/) { return Score{libc_random()}; });
    game.queue(Join{"bob"});
    const Entity ada = game.send(Join{"ada"}).reply().member;
    game.send(Work{0.1F}, ada);
    world.set(ada, Member{"ada", 10});
    game.skip_wall_time(1h);
    game.advance(200ms);
    CHECK(world.get<Member>(ada).gold == 11);
    game.restart();
    CHECK(game.send(Join{"ada"}) == "cancelled: that name is taken");
  };
  check_determinism(GUILD_FILE, script, {.more_plugins = {{lottery, {}}}});
  CHECK(calls == 1);
}

TEST_CASE("rand() is blamed on the first system that differs, and not on those that follow") {
  const auto build = [](App& app) {
    app.system("seed", Phase::startup).run([] { std::srand(1); });
    app.system("steady", Phase::pre_update).each([](Score& score) { ++score.points; });
    app.system("luck").each([](const Tick& tick, Score& score) {
      if (tick.number >= 7) score.points = libc_random();
    });
    app.system("sum").each(
        [](const Score& score, Sum<&Total::points> sum) { sum.add(score.points); });
  };
  CHECK_THAT(divergence(build),
             StartsWith("tick 7 is not deterministic: system \"luck\" wrote something else in a "
                        "replica with 1 worker, restored before tick 5;"));
}

TEST_CASE("a static counter is blamed on its handler") {
  const auto build = [](App& app) {
    app.on<Cheat>([](Transaction& tx, const Cheat& /*cheat*/) {
      static int counter = 0;
      tx.set(tx.sender(), Score{++counter});
    });
  };
  CHECK_THAT(divergence(build), StartsWith("tick 11 is not deterministic: handler \"Cheat\""));
}

TEST_CASE("a static that only the start-up phase sets is caught in a plugin's file") {
  CHECK_THAT(divergence(GUILD_FILE), StartsWith("tick 11 is not deterministic: handler \"Cheat\""));
}

TEST_CASE("captured state that only a verdict shows is caught") {
  const auto build = [](App& app) {
    app.on<Cheat>([used = std::make_shared<bool>()](Transaction& tx, const Cheat& /*cheat*/) {
      if (std::exchange(*used, true)) tx.refuse("only once");
    });
  };
  CHECK_THAT(divergence(build), StartsWith("tick 12 is not deterministic: Cheat got the verdict "
                                           "\"accepted\" instead of \"cancelled: only once\""));
}

TEST_CASE("captured state is caught in a handler that runs twice in a long wait") {
  const auto build = [](App& app) {
    app.on<Cheat>([](Transaction& tx, const Cheat& /*cheat*/) { tx.after(1s, Wage{}); });
    app.on<Wage>([paid = std::make_shared<int>()](Transaction& tx, const Wage& /*wage*/) {
      tx.resource<Total>().points = ++*paid;
    });
  };
  CHECK_THAT(divergence(build), StartsWith("tick 72 is not deterministic: handler \"Wage\""));
}

TEST_CASE("a reply that differs is caught") {
  const auto build = [](App& app) {
    app.on<Join>([](Transaction& /*tx*/, const Join& /*join*/) {
      return Joined{{}, {std::to_string(libc_random())}};
    });
  };
  CHECK_THROWS_WITH(check_determinism(build, [](TestGame& game) { game.send(Join{}); }),
                    Contains("Join got another reply"));
}

TEST_CASE("an event that differs is caught in the tick that emits it") {
  const auto build = [](App& app) {
    app.system("bot").run([](Emitter<Join> joins) { joins.emit({std::to_string(libc_random())}); });
  };
  CHECK_THAT(divergence(build), StartsWith("tick 1 is not") && Contains("system \"bot\""));
}

TEST_CASE("a game that depends on its workers is caught at the count that differs") {
  const auto build = [](App& app) {
    app.system("crowd").run([workers = app.workers()](Commands commands) {
      if (workers > 2) commands.spawn(Member{});
    });
    app.define<Member>();
  };
  CHECK_THAT(divergence(build), Contains("system \"crowd\"") && Contains("with 8 workers"));
  CHECK(divergence(build, {.replicas = {2}}).empty());
}

TEST_CASE("a throw that does not recur is caught, even where throws are allowed") {
  const auto build = [](App& app) {
    app.system("tire").run([runs = std::make_shared<int>()] {
      if (++*runs == 2) throw std::runtime_error("tired");
    });
  };
  CHECK_THAT(divergence(build, {.allow_throws = true}),
             Contains("did not recur (tick 2: system \"tire\" threw: tired)"));
}

TEST_CASE("the build function and the start-up phases are checked too") {
  CHECK_THAT(divergence([](App& app) { app.world().spawn(Score{libc_random()}); }),
             StartsWith("the build function is not deterministic"));
  const auto build = [](App& app) {
    app.system("deal", Phase::startup).run([](Total& total) { total.points = libc_random(); });
  };
  CHECK_THAT(divergence(build), StartsWith("the start is not deterministic: system \"deal\""));
}

}  // namespace
}  // namespace guild
