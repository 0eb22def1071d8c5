#include <algorithm>
#include <array>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// Returns a method's first response, or grpcurl's error. A stream is cut off after that response.
std::string first_response(const Daemon& daemon, const std::string& method,
                           const std::string& json) {
  client::Process call({"grpcurl", "-plaintext", "-d", json, daemon.address(), method});
  wait_until([&] { return call.exit_code() || call.output().ends_with("}\n"); }, test_timeout);
  return call.output() + call.errors();
}

Lines listed_methods(const Daemon& daemon) {
  const Arguments list{"grpcurl", "-plaintext", daemon.address(), "list"};
  Lines methods;
  for (const std::string& service : lines_of(run(list).output)) {
    if (service.starts_with("grpc.reflection.")) continue;
    std::ranges::move(lines_of(run(list + Arguments{service}).output), std::back_inserter(methods));
  }
  return methods;
}

/// Describes one call to make with grpcurl, and its expected response.
struct Exchange {
  const char* method;
  const char* request;
  /// Text that the response must contain.
  const char* expected;
};

/// The exchanges run in order on one world, so each sees the effects of the earlier ones. `$0`
/// stands for a live entity.
constexpr auto exchanges = std::to_array<Exchange>({
    {"grpc.health.v1.Health.Check", "{}", R"("SERVING")"},
    {"grpc.health.v1.Health.Watch", "{}", R"("SERVING")"},
    {"orrery.v1.WorldService.Describe", "{}", R"("name": "Character")"},
    {"orrery.v1.WorldService.Spawn", R"({"bundle": "Character"})", R"("entities")"},
    {"orrery.v1.WorldService.Update", R"({"entities": ["$0"], "set": {"Mass": {"value": 40}}})",
     R"("stamp")"},
    {"orrery.v1.WorldService.Get", R"({"entities": ["$0"]})", R"("value": 40)"},
    {"orrery.v1.WorldService.Query", "{}", R"("matched": "2")"},
    {"orrery.v1.WorldService.Emit",
     R"({"inputs": [{"type": "Steer", "value": {"entity": "$0", "x": 1, "z": 0}}],
         "skip_verdicts": true})",
     R"("stamp")"},
    {"orrery.v1.WorldService.Observe", R"({"on_spawned": true, "include_existing": true})",
     R"("stamp")"},
    {"orrery.v1.WorldService.Despawn", R"({"all": true})", R"("despawned": "2")"},
    {"orrery.v1.WorldService.Watch", R"({"set": [{"id": 1}]})", R"("requests_applied": "1")"},
    {"orrery.v1.ControlService.GetStatus", "{}", R"("paused": true)"},
    {"orrery.v1.ControlService.Step", R"({"ticks": 3})", R"("tick": "3")"},
    {"orrery.v1.ControlService.Pause", "{}", R"("tick": "3")"},
    {"orrery.v1.ControlService.DefineType", R"({"schema": {"name": "Wet"}})", R"("stamp")"},
    {"orrery.v1.ControlService.SetSystemEnabled", R"({"name": "apply_gravity"})", R"("stamp")"},
    {"orrery.v1.ControlService.AllowInput", R"({"type": "Steer"})", R"("stamp")"},
    {"orrery.v1.ControlService.ListTimers", "{}", R"("stamp")"},
    {"orrery.v1.ControlService.CancelTimer", R"({"id": 1})", "timer 1 is not waiting"},
    {"orrery.v1.ControlService.GetSchedule", "{}", R"("name": "apply_gravity")"},
    {"orrery.v1.ControlService.WatchTicks", "{}", "}\n"},
    {"orrery.v1.ControlService.Hash", "{}", R"("hash")"},
    {"orrery.v1.ControlService.Resume", "{}", R"("tick": "3")"},
    {"orrery.v1.ControlService.GetTrace", "{}", "traceEvents"},
    {"orrery.v1.ControlService.Snapshot", "{}", "FailedPrecondition"},
    {"orrery.v1.ControlService.ReloadPlugin", R"({"name": "million"})", R"("stamp")"},
    {"orrery.v1.ControlService.ListAssets", "{}", R"("stamp")"},
    {"orrery.v1.ControlService.GetAsset", R"({"name": "items.csv"})", "unknown asset"},
    {"orrery.v1.ControlService.PushAsset", R"({"name": "items.csv"})", "unknown asset"},
    {"orrery.v1.PlayerService.ListSessions", "{}", R"("stamp")"},
    {"orrery.v1.PlayerService.KickPlayer", R"({"account": "ada"})", "NotFound"},
    {"orrery.v1.PlayerService.GetPlayerSchema", "{}", "FailedPrecondition"},
    {"orrery.v1.ClusterService.GetCluster", "{}", "--cluster"},
    {"orrery.v1.ClusterService.Switchover", "{}", "--cluster"},
    {"orrery.v1.ReplicationService.Follow", "{}", "--cluster"},
    {"orrery.v1.MessagingService.ListWorlds", "{}", R"("stamp")"},
    {"orrery.v1.MessagingService.ResolveWorld", R"({"claim": true})", "FailedPrecondition"},
    {"orrery.v1.ExchangeService.Exchange", R"({"hello": {"world": "a", "to": "b"}})",
     "--world-name"},
});

}  // namespace

TEST_CASE("grpcurl calls every method by reflection alone, health included") {
  if (lacks_grpcurl()) return;
  const Daemon daemon({"--paused", "--plugin", "million", "--set", "million.entities=0"});
  const std::uint64_t alive = daemon.spawn("{bundle: 'Body'}");

  Lines called;
  for (const Exchange& exchange : exchanges) {
    CAPTURE(exchange.method);
    CHECK_THAT(first_response(daemon, exchange.method, substitute(exchange.request, alive)),
               Contains(exchange.expected));
    called.emplace_back(exchange.method);
  }
  CHECK_THAT(listed_methods(daemon), Catch::Matchers::UnorderedEquals(called));
}

}  // namespace orrery::e2e
