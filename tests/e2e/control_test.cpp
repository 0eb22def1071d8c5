#include <algorithm>
#include <future>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

Arguments small_million() {
  return {"--paused", "--plugin", "million", "--set", "million.entities=1000"};
}

bool ticks_past(const Daemon& daemon, std::uint64_t tick) {
  return wait_until([&] { return daemon.status().stamp().tick() > tick; }, test_timeout);
}

}  // namespace

TEST_CASE("GetStatus describes the daemon and its plugins") {
  const Daemon daemon(small_million() + Arguments{"--workers", "3", "--tick-rate", "30"});
  const GetStatusResponse status = daemon.status();
  CHECK(status.version() == ORRERY_VERSION);
  CHECK(status.paused());
  CHECK(status.tick_rate() == 30);
  CHECK(status.workers() == 3);
  CHECK(status.entities() == 1000);
  CHECK(status.archetypes() >= 4);
  CHECK(status.stamp().tick() == 0);
  CHECK_FALSE(find_by_name(status.plugins(), "million").digest().empty());
}

TEST_CASE("Pause, Step and Resume control the ticks") {
  const Daemon daemon({});
  REQUIRE(ticks_past(daemon, 1));
  CHECK_THAT(status_of([&] { daemon.step(); }), StartsWith("FAILED_PRECONDITION"));

  const std::uint64_t paused_at = daemon.call<PauseRequest>().stamp().tick();
  CHECK(daemon.call<PauseRequest>().stamp().tick() == paused_at);
  CHECK(daemon.step(0).tick() == paused_at + 1);
  CHECK(daemon.step(50).tick() == paused_at + 51);
  CHECK(daemon.status().paused());

  CHECK(daemon.call<ResumeRequest>().stamp().tick() == paused_at + 51);
  CHECK_FALSE(daemon.status().paused());
  CHECK(ticks_past(daemon, paused_at + 52));
}

TEST_CASE("a long Step serves other calls, and ends when its caller gives up") {
  const Daemon daemon(small_million());
  const client::Client short_timeout(daemon.address(), std::chrono::seconds(2));
  auto stepping = std::async([&] {
    return status_of([&] { short_timeout.call(parse<StepRequest>("{ticks: 4000000000}")); });
  });
  CHECK(ticks_past(daemon, 0));
  CHECK_THAT(stepping.get(), StartsWith("DEADLINE_EXCEEDED"));
  // This Step would wait behind the first Step if that were still running.
  const std::uint64_t tick = daemon.step().tick();
  CHECK(daemon.status().stamp().tick() == tick);
}

TEST_CASE("a Step fails if the world is resumed meanwhile") {
  const Daemon daemon(small_million());
  auto stepping = std::async([&] { return status_of([&] { daemon.step(2'000'000'000); }); });
  CHECK(ticks_past(daemon, 0));
  daemon.call<ResumeRequest>();
  CHECK_THAT(stepping.get(), StartsWith("FAILED_PRECONDITION"));
}

TEST_CASE("calls and shutdown are served while every tick overruns, and the drops are counted") {
  const Daemon daemon(
      {"--plugin", "million", "--set", "million.entities=200000", "--tick-rate", "10000"});
  CHECK(wait_until([&] { return daemon.metrics().at("orrery_ticks_dropped_total") > 0; },
                   test_timeout));
  CHECK(daemon.metrics().at("orrery_tick_overruns_total") > 0);
  daemon.spawn();
  CHECK(daemon.status().entities() == 200'001);
}

TEST_CASE("a definition may be repeated but not changed") {
  const Sandbox world;
  const std::string schema = R"({name: 'Gold', kind: 'KIND_COMPONENT',
                                 fields: [{name: 'coins', type: 'FIELD_TYPE_U32', defaultValue: $0}]})";
  const std::uint64_t before = world.status().stamp().schema_version();
  const Stamp defined =
      world.call<DefineTypeRequest>("{schema: $0}", substitute(schema, 5)).stamp();
  CHECK(defined.schema_version() != before);
  CHECK_THAT(find_by_name(world.call<DescribeRequest>().types(), "Gold"), Is(schema, 5));

  CHECK(world.call<DefineTypeRequest>("{schema: $0}", substitute(schema, 5))
            .stamp()
            .schema_version() == defined.schema_version());
  CHECK_THAT(world.failure_status<DefineTypeRequest>("{schema: $0}", substitute(schema, 6)),
             StartsWith("ALREADY_EXISTS") && Contains("Gold"));
  CHECK_THAT(
      world.failure_status<DefineTypeRequest>("{schema: {name: 'Frozen', kind: 'KIND_RELATION'}}"),
      StartsWith("ALREADY_EXISTS") && Contains("Frozen"));
}

TEST_CASE("GetSchedule shows access and the order that data flow gives") {
  const GetScheduleResponse schedule = Daemon(small_million()).call<GetScheduleRequest>();
  CHECK(schedule.systems_size() == 12);
  CHECK(schedule.systems(0).phase() == "startup");
  CHECK_THAT(find_by_name(schedule.systems(), "integrate_motion"), Is(R"({
    name: 'integrate_motion', plugin: 'million', phase: 'fixed_update', reads: ['Velocity'],
    writes: ['Transform'], after: ['apply_gravity'], everyTicks: 1, enabled: true,
    dependencies: [{system: 'apply_gravity', cause: 'CAUSE_DATA_FLOW', type: 'Velocity'}]})"));
  CHECK(schedule.systems().rbegin()->name() == "frustum_cull");
}

TEST_CASE("a disabled system does not run until it is enabled again") {
  const Daemon daemon(small_million());
  const std::uint64_t prop = daemon.spawn("{bundle: 'Prop'}");
  const auto frame = [&] {
    return daemon.component(prop, "Sprite").fields().at("frame").number_value();
  };
  const auto disable = parse<SetSystemEnabledRequest>(
      "{name: 'sprite_animator', enabled: false, options: {requestId: 'off'}}");

  daemon.client.call(disable);
  daemon.step(3);
  CHECK(frame() == 0);
  CHECK_FALSE(
      find_by_name(daemon.call<GetScheduleRequest>().systems(), "sprite_animator").enabled());

  daemon.call<SetSystemEnabledRequest>("{name: 'sprite_animator', enabled: true}");
  daemon.client.call(disable);  // A retry, which must not disable it again.
  daemon.step(2);
  CHECK(frame() == 2);
  CHECK_THAT(daemon.failure_status<SetSystemEnabledRequest>("{name: 'sprite_animater'}"),
             StartsWith("INVALID_ARGUMENT") && Contains("sprite_animater"));
}

TEST_CASE("WatchTicks reports each tick's phases, systems and workers") {
  const Daemon daemon(small_million() + Arguments{"--workers", "2"});
  const auto stream = daemon.call<WatchTicksRequest>();
  CHECK(stream->next().value().ticks().empty());

  for (std::uint64_t tick = 1; tick <= 3; ++tick) {
    daemon.step();
    const TickReport report = stream->next().value().ticks().at(0);
    CHECK(report.tick() == tick);
    CHECK(report.entities() == 1000);
    REQUIRE(report.system_ns().contains("apply_gravity"));
    CHECK(report.system_ns().at("apply_gravity") > 0);
    CHECK(report.phase_ns().at("fixed_update") >= report.system_ns().at("apply_gravity"));

    REQUIRE(report.worker_busy_ns_size() == 2);
    const auto [min_busy, max_busy] = std::ranges::minmax(to_vector(report.worker_busy_ns()));
    CHECK(report.duration_ns() >= max_busy);
    CHECK(report.imbalance() == Approx(2.0 * (max_busy - min_busy) / (max_busy + min_busy)));
  }
}

TEST_CASE("health is served on the main port, and the health port serves nothing else") {
  const Daemon daemon({"--paused", "--health-listen", "127.0.0.1:0"});
  const client::Client probe(daemon.address("health"), test_timeout);
  for (const client::Client* client : {&daemon.client, &probe}) {
    CHECK(client->serving());
    CHECK(client->serving("liveness"));
    CHECK_THAT(status_of([&] { (void)client->serving("nonesuch"); }), StartsWith("NOT_FOUND"));
  }
  CHECK_THAT(status_of([&] { probe.call(GetStatusRequest()); }), StartsWith("UNIMPLEMENTED"));
}

TEST_CASE("the flag --probe succeeds only while the daemon serves") {
  Daemon daemon({"--paused"});
  const Arguments probe{ORRERYD, "--probe", "--listen", daemon.address()};
  CHECK(run(probe).exit_code == 0);
  // The image's health check runs the probe like this: with a listen address on every interface,
  // and without --insecure.
  const std::string port = daemon.address().substr(daemon.address().find(':'));
  CHECK(run({"env", "ORRERY_LISTEN=0.0.0.0" + port, ORRERYD, "--probe"}).exit_code == 0);
  daemon.stop();
  CHECK(run(probe).exit_code == 1);
}

}  // namespace orrery::e2e
