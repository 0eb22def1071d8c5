#include "../../catch.hpp"
#include "fault_injector.hpp"

namespace orrery::server {
namespace {

void start_machines(SimulatedCluster& cluster) {
  Random& random = cluster.scheduler.random;
  Settings settings{.snapshot_seconds = 5 + random.below(20), .snapshots_kept = 2};
  settings.cluster.timeout_seconds = random.chance(0.85F) ? 1 : 2;
  settings.cluster.require_standby = random.chance(0.2F);
  if (random.chance(0.4F)) settings.limits.backlog_bytes = 6000;
  for (std::uint32_t count = 2 + random.below(2); count > 0; --count) {
    SimulatedMachine& machine = cluster.add_machine(settings);
    machine.options.plugin_version = random.chance(0.8F) ? 1 : 2;
    machine.options.clock_rate = random.uniform(0.75F, 1.33F);
    cluster.scheduler.after(cluster.scheduler.up_to(20ms), [&machine] { machine.start(); });
  }
}

/// With every directory that may lead gone, the world must stay down until an operator forces it.
/// Returns false if no member has a world to force.
bool force_takeover(SimulatedCluster& cluster) {
  const std::uint64_t epoch = cluster.coordinator.record().epoch();
  cluster.scheduler.run_for(5s);
  if (cluster.coordinator.record().epoch() != epoch) cluster.scheduler.fail("a stale member leads");
  for (SimulatedMachine& machine : cluster.machines) {
    if (machine.daemon() == nullptr || !machine.daemon()->serves()) continue;
    cluster.checker.forget_promises();
    machine.options.settings.cluster.force_epoch = epoch;
    machine.crash(false);
    ++cluster.tally["forced takeovers"];
    return true;
  }
  return false;
}

void simulate(std::uint64_t seed, Tally& tally) {
  Simulation simulation(seed, tally);
  SimulatedCluster cluster(simulation);
  Scheduler& scheduler = cluster.scheduler;
  start_machines(cluster);
  cluster.await("the cluster is founded", [&] { return cluster.coordinator.record().epoch() > 0; });
  FaultInjector faults(cluster);
  for (int round = 0; round < 60 && cluster.any_may_lead(); ++round) {
    faults.strike();
    scheduler.run_for(scheduler.up_to(scheduler.random.chance(0.3F) ? 100ms : 2500ms));
    cluster.resume();
  }
  faults.stop();
  scheduler.run_for(FaultInjector::longest);
  if (cluster.any_may_lead() || force_takeover(cluster)) cluster.require_recovery();
}

}  // namespace

TEST_CASE("a thousand failovers lose nothing that was promised, and no deposed leader promises") {
#ifdef __SANITIZE_ADDRESS__
  constexpr int failovers = 100;
#else
  constexpr int failovers = 1000;
#endif
  Tally tally;
  // A longer search is a matter of --rng-seed.
  for (std::uint64_t run = 0; tally["failovers"] < failovers; ++run) {
    const std::uint64_t seed = run + std::uint64_t{test_seed()} * 1000;
    CAPTURE(seed);
    REQUIRE(run < failovers);
    REQUIRE_NOTHROW(simulate(seed, tally));
  }
  std::string counts;
  for (const auto& [what, count] : tally) counts += fmt::format("{}: {}\n", what, count);
  INFO(counts);
  for (const char* what : {"acknowledgements",
                           "repeated acknowledgements",
                           "changes from a leader",
                           "changes from a standby",
                           "writes to a deposed leader",
                           "returns of the last leader",
                           "switchovers done",
                           "cuts",
                           "standbys too far behind",
                           "worlds fetched",
                           "divergences",
                           "power losses",
                           "deaths in a disk call",
                           "stops for a failed disk",
                           "deaths by poison",
                           "blames",
                           "reloads done",
                           "migrations at a takeover",
                           "late records",
                           "freeze",
                           "partition",
                           "one-way partition",
                           "wiped disk",
                           "restored backup",
                           "restart"}) {
    CAPTURE(what);
    CHECK(tally[what] >= failovers / 100);
  }
  CHECK(tally["forced takeovers"] >= failovers / 1000);
}

}  // namespace orrery::server
