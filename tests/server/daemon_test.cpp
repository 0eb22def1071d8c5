#include <orrery/orrery.hpp>

#include "../catch.hpp"
#include "allocation_counter.hpp"
#include "running_daemon.hpp"

namespace orrery::server {
namespace {

struct Fuel {
  float level = 0;
};
ORRERY_COMPONENT(Fuel, level);

void build_refuelling(App& app) {
  app.system("refuel").each([](Fuel& fuel) { fuel.level += 1; });
}

/// Keeps the tick thread inside a tick, so that calls pile up behind it.
class HeldDaemon : public RunningDaemon {
 public:
  explicit HeldDaemon(const Limits& limits = {}) : RunningDaemon(build, limits) {
    held = false;
    step_ = send("Step");
    held.wait(false);
  }
  ~HeldDaemon() { release(); }

  void release() {
    held = false;
    held.notify_all();
    step_->status();
  }

 private:
  static void build(App& app) {
    app.system("hold").run([] {
      held = true;
      held.notify_all();
      held.wait(true);
    });
  }

  static inline std::atomic<bool> held;
  std::shared_ptr<FakeCall> step_;
};

TEST_CASE("a call may name the type that the call just ahead of it defines") {
  HeldDaemon daemon;
  const std::string spawn = encoded<v1::SpawnRequest>("components {key: 'Late' value {}}");
  const auto too_early = daemon.send("Spawn", spawn);
  daemon.send("DefineType", encoded<v1::DefineTypeRequest>("schema {name: 'Late'}"));
  const auto behind = daemon.send("Spawn", spawn);
  daemon.release();
  CHECK(too_early->status().code == Code::invalid_argument);
  CHECK(behind->status().code == Code::ok);
}

TEST_CASE("a full inbox refuses at once, and serves all that it took") {
  HeldDaemon daemon({.inbox_bytes = 10 * call_bytes});
  std::vector<std::shared_ptr<FakeCall>> calls;
  while (calls.size() < 100 && (calls.empty() || !calls.back()->ended())) {
    calls.push_back(daemon.send("Spawn"));
  }
  REQUIRE(calls.back()->ended());
  CHECK_THAT(calls.back()->status().message, Contains("limits.inbox_bytes"));
  calls.pop_back();
  // The Step that holds the tick may not have released its lease yet.
  CHECK((calls.size() == 9 || calls.size() == 10));

  daemon.release();
  for (const auto& call : calls) CHECK(call->status().code == Code::ok);
  CHECK(daemon.metrics.entities == calls.size());
}

TEST_CASE("a write whose caller gave up before its turn is not applied") {
  HeldDaemon daemon;
  daemon.send("Spawn")->finish({Code::cancelled, ""});
  daemon.release();
  CHECK(next_from<v1::GetStatusResponse>(*daemon.send("GetStatus")).entities() == 0);
}

TEST_CASE("a stuck tick fails liveness, and does not hold up the stop") {
  using Health = grpc::health::v1::HealthCheckResponse;
  HeldDaemon running({.stuck_seconds = 1});
  const auto liveness = running.send(
      "Health.Watch", encoded<grpc::health::v1::HealthCheckRequest>("service: 'liveness'"));
  while (next_from<Health>(*liveness).status() != Health::NOT_SERVING) continue;
  CHECK(next_from<Health>(*running.send("Health.Check")).status() == Health::SERVING);

  CHECK(running.daemon.stop(std::chrono::seconds(0)) == Daemon::Stop::stuck);
  CHECK(running.send("GetStatus")->status().code == Code::unavailable);
}

TEST_CASE("unread responses are bounded, and a write with no room for its answer is not applied") {
  RunningDaemon daemon(build_refuelling, {.response_bytes = 100'000});
  const std::string spawn = encoded<v1::SpawnRequest>("count: 10000");
  const auto unread = daemon.send("Spawn", spawn);
  REQUIRE(unread->status().code == Code::ok);

  CHECK_THAT(daemon.send("Spawn", spawn)->status().message, Contains("response_bytes"));
  CHECK_THAT(daemon.send("Query")->status().message, Contains("response_bytes"));
  CHECK(next_from<v1::GetStatusResponse>(*daemon.send("GetStatus")).entities() == 10'000);

  unread->read();
  CHECK(next_from<v1::QueryResponse>(*daemon.send("Query")).matched() == 10'000);
}

TEST_CASE("the world's own limits are named as an operator sets them") {
  RunningDaemon daemon(build_refuelling, {.entities = 1, .types = 1});
  const auto spawn = daemon.send("Spawn", encoded<v1::SpawnRequest>("count: 2"));
  CHECK_THAT(spawn->status().message, EndsWith("(limits.entities)"));
  const auto define =
      daemon.send("DefineType", encoded<v1::DefineTypeRequest>("schema {name: 'Second'}"));
  CHECK_THAT(define->status().message, EndsWith("(limits.types)"));
}

TEST_CASE("Observe's first response has the stamp that it starts from, and nothing else") {
  HeldDaemon daemon;
  const auto stream = daemon.send("Observe", encoded<v1::ObserveRequest>("on_spawned: true"));
  const auto spawn = daemon.send("Spawn");
  daemon.release();
  const auto revision = next_from<v1::SpawnResponse>(*spawn).stamp().revision();

  const auto first = next_from<v1::ObserveResponse>(*stream);
  CHECK(first.notifications().empty());
  CHECK(first.stamp().revision() == revision - 1);
  CHECK(next_from<v1::ObserveResponse>(*stream).notifications_size() == 1);
}

TEST_CASE("the daemon's share of a steady tick allocates nothing") {
  const Settings settings{.workers = 1};
  const LoadedPlugin plugin{.entry = {.name = "game", .build = build_refuelling}};
  auto game = std::make_unique<Game>(settings, std::span(&plugin, 1));
  game->app.world().spawn(Fuel{});
  Metrics metrics;
  Node node(settings, std::move(game), metrics, {.wake_streams = [] {}});
  node.open(nullptr);
  const auto subscription = node.subscribe({.topics = {{Trigger::On::spawned}}}, {});

  Inbox inbox;
  TickLoop loop(60, Time::clock::now, inbox, metrics, [&] { return node.tick(); });
  loop.step({1000, [] { return false; }, [](std::uint32_t) {}});
  const auto run_ticks = [&] {
    for (int i = 0; i < 200; ++i) loop.turn();
  };
  run_ticks();
  CHECK(test::allocations_in(run_ticks) == 0);
  CHECK(metrics.ticks == 400);
}

TEST_CASE("a stalled watcher is ended once it keeps others short of room, and not before") {
  RunningDaemon daemon(build_refuelling, {.response_bytes = 100'000, .stall_seconds = 1});
  daemon.send("Spawn", encoded<v1::SpawnRequest>("count: 3000"))->status();
  const std::string everybody = encoded<v1::WatchRequest>("set {}");
  const auto reading =
      daemon.send("Watch", encoded<v1::WatchRequest>("set {selector {all_of: 'Fuel'}}"));
  const auto stalled = daemon.send("Watch", everybody);
  next_from<v1::WatchResponse>(*reading);
  // Observe's empty responses count the seconds.
  const auto clock = daemon.send("Observe");
  for (int second = 0; second < 4; ++second) clock->read();
  CHECK_FALSE(stalled->ended());

  for (int i = 0; i < 2; ++i) {
    daemon.send("Step")->status();
    next_from<v1::WatchResponse>(*reading);
  }
  CHECK_THAT(stalled->status().message, Contains("read nothing"));
  CHECK_FALSE(reading->ended());
  for (const auto& call : {reading, clock}) call->finish({});
}

}  // namespace
}  // namespace orrery::server
