#include "allotment_fixture.hpp"

namespace orrery::e2e {
namespace {

/// Returns the lines of a JSON log that hold `text`, from their level on.
Lines log_lines_with(const client::LocalDaemon& daemon, const std::string& text) {
  Lines found;
  for (const std::string& line : lines_of(daemon.log())) {
    if (line.find(text) != std::string::npos) found.push_back(line.substr(line.find("\"level\"")));
  }
  return found;
}

/// Lines are written in order, so the earlier ones are there too once this returns.
void await_log(const client::LocalDaemon& daemon, const std::string& text) {
  REQUIRE(wait_until([&] { return daemon.log().find(text) != std::string::npos; }, test_timeout));
}

/// Returns the source of each of the game's lines, in order.
Lines sources_in_log(const client::LocalDaemon& daemon) {
  const std::string key = R"("source":")";
  Lines sources = log_lines_with(daemon, key);
  for (std::string& line : sources) {
    line.erase(0, line.find(key) + key.size());
    line.resize(line.find('"'));
  }
  return sources;
}

void shout_in_a_tick(const Daemon& daemon, const std::string& value) {
  daemon.call<EmitRequest>("{inputs: [{type: 'Shout', value: $0}], skipVerdicts: true}", value);
  daemon.step();
}

}  // namespace

TEST_CASE_METHOD(AllotmentFixture, "a game's log line has its origin, and can forge nothing") {
  start();
  daemon->step(2);
  shout_in_a_tick(*daemon, R"({text: 'ready', name: 'tick', value: '9'})");
  shout_in_a_tick(*daemon, R"({text: 'a\nb', name: 'x\":\"\",\"level', value: '\"}'})");
  shout_in_a_tick(*daemon, substitute("{text: '$0', name: '$0', value: 'x$1'}",
                                      std::string(5000, 'a'), std::string(254, 'b') + "\u00E9"));
  await_log(*daemon, R"("tick":"5")");

  const std::string info = R"("level":"info","message":"game","plugin":"allotment",)";
  const std::string shout =
      R"("level":"warn","message":"game","plugin":"allotment","source":"Shout",)";
  CHECK(log_lines_with(*daemon, R"("message":"game")") ==
        Lines{info + R"("source":"build","text":"built"})",
              info + R"("source":"dig","tick":"0","text":"dug"})",
              shout + R"("tick":"3","text":"ready","game.tick":"9","game.loud":"true"})",
              shout + R"("tick":"4","text":"a\nb","game.x______level":"\"}","game.loud":"true"})",
              shout +
                  substitute(R"("tick":"5","text":"$0...","game.$1":"x$2...","game.loud":"true"})",
                             std::string(1024, 'a'), std::string(64, 'a'), std::string(254, 'b'))});
}

TEST_CASE_METHOD(AllotmentFixture, "game code is silent in a replay, and logs what is new") {
  start();
  shout_in_a_tick(*daemon, "{text: 'one', name: 'a', value: 'b'}");
  shout_in_a_tick(*daemon, "{text: 'two', name: 'a', value: 'b'}");
  {
    const Daemon past(flags({"--replay-to", "1"}));
    CHECK(sources_in_log(past) == Lines{"build"});
    past.step();
    await_log(past, R"("tick":"2","text":"two")");
  }

  const bool crashes = GENERATE(true, false);
  if (crashes) daemon->kill();
  install("mending");
  start();
  CHECK(sources_in_log(*daemon) == Lines{"build", "on_upgrade"});
  CHECK(log_lines_with(*daemon, R"("tick":"2","text":"upgraded")").size() == 1);

  daemon->step();
  kill_and_lose_snapshots_after(5);
  start();
  CHECK(sources_in_log(*daemon) == Lines{"build"});
}

TEST_CASE_METHOD(AllotmentFixture,
                 "a flood of log lines is cut and counted, and hides no warning") {
  start({"--workers", "2"}, {"ORRERY_LIMITS_GAME_LOG_LINES=10"});
  constexpr std::size_t weeds = 50'000;
  daemon->call<SpawnRequest>("{count: $0, components: {Weed: {}}}", weeds);
  daemon->step();
  shout_in_a_tick(*daemon, "{text: 'help', name: 'a', value: 'b'}");

  std::size_t written = 0;
  const auto accounted_for = [&] {
    std::size_t lines = written = log_lines_with(*daemon, R"("text":"a weed")").size();
    const std::string key = R"(were left out","lines":")";
    for (const std::string& line : log_lines_with(*daemon, key)) {
      lines += std::stoul(line.substr(line.find(key) + key.size()));
    }
    return lines;
  };
  wait_until([&] { return accounted_for() >= 2 * weeds; }, test_timeout);
  CHECK(accounted_for() == 2 * weeds);
  CHECK(written < weeds / 10);
  CHECK(log_lines_with(*daemon, R"("text":"help")").size() == 1);
  CHECK(log_lines_with(*daemon, "in detail").empty());
}

TEST_CASE_METHOD(AllotmentFixture, "a game cannot push the daemon's lines out of an unread log") {
  // After `ready`, nothing reads the log for as long as this file exists.
  const std::string hold = folder.write("hold", "");
  const std::string script =
      R"(exec "$@" 2> >({ sed -u '/"ready"/q'; while [ -e "$0" ]; do sleep 0.05; done; cat; } >&2))";
  client::LocalDaemon unread(
      {"bash", "-c", script, hold, "env", "ORRERY_LIMITS_GAME_LOG_LINES=1000000", ORRERYD},
      flags());
  {
    const client::Client client(unread.address(), test_timeout);
    client.call(parse<SpawnRequest>("{count: 10000, components: {Weed: {}}}"));
    client.call(parse<StepRequest>("{ticks: 1}"));
    client.call(SnapshotRequest());
    client.call(parse<StepRequest>("{ticks: 1}"));
  }
  std::filesystem::remove(hold);
  await_log(unread, "were left out");
  CHECK(log_lines_with(unread, "-tick-1.snapshot").size() == 1);
  CHECK(unread.stop() == 0);
}

}  // namespace orrery::e2e
