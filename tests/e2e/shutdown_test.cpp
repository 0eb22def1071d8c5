#include <csignal>
#include <future>

#include "watcher.hpp"

namespace orrery::e2e {

TEST_CASE("a signal ends every stream and waiting call with UNAVAILABLE, and the exit is clean") {
  Daemon daemon({"--paused", "--plugin", test_plugin("referee")});
  daemon.call<DefineTypeRequest>(R"({schema: {name: 'Page', kind: 'KIND_SPARSE_COMPONENT',
                                              fields: [{name: 'text', type: 'FIELD_TYPE_STRING'}]}})");
  daemon.spawn("{count: 40, components: {Page: {text: '$0'}}}", std::string(500'000, 'x'));

  Subscription idle(daemon, "{onDespawned: true}");
  Subscription stalled(daemon, "{onAdd: ['Page'], includeValues: true, includeExisting: true}");
  Watcher watcher(daemon, "{set: [{fields: ['Page']}]}");
  const auto ticks = daemon.call<WatchTicksRequest>();
  ticks->next();
  const client::Client reader = daemon.connect();
  const auto query = reader.call(parse<QueryRequest>("{fields: ['Page']}"));
  query->next();
  const std::uint64_t revision = daemon.status().stamp().revision();
  auto waiting = std::async([&] {
    return status_of([&] { daemon.call<EmitRequest>("{inputs: [{type: 'Whisper', value: {}}]}"); });
  });
  REQUIRE(wait_until([&] { return daemon.status().stamp().revision() > revision; }, test_timeout));

  daemon.process().signal(GENERATE(SIGTERM, SIGINT));
  CHECK(daemon.process().wait(test_timeout) == 0);

  const auto unavailable = StartsWith("UNAVAILABLE");
  CHECK_THAT(waiting.get(), unavailable);
  CHECK_THAT(status_of([&] {
               while (true) idle.read();
             }),
             unavailable);
  CHECK_THAT(status_of([&] {
               while (true) stalled.read();
             }),
             unavailable);
  CHECK_THAT(status_of([&] {
               while (query->next()) continue;
             }),
             unavailable);
  CHECK_THAT(status_of([&] {
               while (true) watcher.frame();
             }),
             unavailable);
  CHECK_THAT(status_of([&] { ticks->next(); }), unavailable);
}

TEST_CASE("a signal ends a long Step") {
  Daemon daemon({"--paused"});
  auto stepping = std::async([&] { return status_of([&] { daemon.step(2'000'000'000); }); });
  REQUIRE(wait_until([&] { return daemon.status().stamp().tick() > 0; }, test_timeout));
  CHECK(daemon.stop() == 0);
  CHECK_THAT(stepping.get(), StartsWith("UNAVAILABLE") && Contains("may have been applied"));
}

TEST_CASE(
    "until the start-up phases are done only health answers, and a signal still exits cleanly") {
  const Folder folder;
  client::Process daemon({ORRERYD, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0",
                          "--plugin", test_plugin("faulty"), "--set", "faulty.fault=stall", "--set",
                          "faulty.until=" + folder.path("go")});
  const std::string prefix = "service=grpc address=";
  REQUIRE(
      wait_until([&] { return daemon.errors().find(prefix) != std::string::npos; }, test_timeout));
  const std::string log = daemon.errors();
  const client::Client early(lines_of(log.substr(log.find(prefix) + prefix.size())).at(0),
                             test_timeout);

  CHECK_FALSE(early.serving());
  CHECK(early.serving("liveness"));
  CHECK_THAT(status_of([&] { early.call(SpawnRequest()); }),
             StartsWith("UNAVAILABLE") && Contains("was not applied"));
  CHECK_THAT(status_of([&] { early.call(QueryRequest())->next(); }), StartsWith("UNAVAILABLE"));

  daemon.signal(SIGTERM);
  folder.write("go", "");
  CHECK(daemon.wait(test_timeout) == 0);
}

TEST_CASE("a daemon can take the ports of one that has just stopped") {
  Daemon first({});
  first.status();
  first.scrape();
  first.stop();
  const Daemon second({"--listen", first.address(), "--metrics-listen", first.address("metrics")});
  CHECK(second.client.serving());
}

}  // namespace orrery::e2e
