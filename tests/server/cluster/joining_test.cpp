#include "../../catch.hpp"
#include "simulated_cluster.hpp"

namespace orrery::server {
namespace {

/// Two members that are in sync.
struct RunningPair {
  RunningPair() {
    for (int i = 0; i < 2; ++i) cluster.add_machine().start();
    cluster.require_recovery();
  }

  /// Runs a daemon alone on copies of those files, and returns what it leaves.
  static SimulatedMachine::Files run_alone(const SimulatedMachine::Files& files) {
    SimulatedFolder folder;
    for (const auto& [name, bytes] : files) folder.put(name, bytes);
    TestNode node({.workers = 1}, folder.open());
    node.open();
    node.tick();
    REQUIRE(node.persistence()->close().ok());
    return folder.contents();
  }

  /// Returns why a third member with those files stops, each time that it is started.
  std::string refusal_of(const SimulatedMachine::Files& files) {
    SimulatedMachine& machine = cluster.add_machine();
    machine.replace_files(files);
    const SimulatedMachine::Files before = machine.world_files();
    machine.on_error = [this](const std::string& error) { errors.push_back(error); };
    machine.start();
    cluster.await("it stops twice", [this] { return errors.size() >= 2; });
    CHECK(errors[0] == errors[1]);

    // It does not lead even when nobody else can.
    const std::uint64_t epoch = cluster.coordinator.record().epoch();
    for (const char* address : {"a", "b"}) {
      cluster.coordinator.cut_off(address, 10s);
      cluster.network.cut(address, "c", 10s);
    }
    cluster.scheduler.run_for(10s);
    CHECK(cluster.coordinator.record().epoch() == epoch);
    CHECK_FALSE(cluster.may_lead(machine));
    CHECK(machine.world_files() == before);
    return errors[0];
  }

  Tally tally;
  std::vector<std::string> errors;
  Simulation simulation{test_seed(), tally};
  SimulatedCluster cluster{simulation};
};

TEST_CASE_METHOD(RunningPair, "a directory of another world never leads, and is not changed") {
  CHECK_THAT(refusal_of(run_alone({})), Contains("another world"));
}

TEST_CASE_METHOD(RunningPair, "a directory of another cluster never leads, and is not changed") {
  SimulatedMachine::Files files = run_alone({});
  files[MemberFile::name] = "1 2 1 hive\n";
  CHECK_THAT(refusal_of(files), Contains("another cluster"));
}

TEST_CASE_METHOD(RunningPair, "a copy with revisions of its own never leads, and is not changed") {
  CHECK_THAT(refusal_of(run_alone(cluster.leader().folder().contents())),
             Contains("that the cluster never had"));
}

TEST_CASE_METHOD(RunningPair, "an empty disk at the last leader's address waits for the standby") {
  SimulatedMachine& emptied = cluster.leader();
  const std::uint64_t epoch = cluster.coordinator.record().epoch();
  cluster.coordinator.cut_off(emptied.address() == "a" ? "b" : "a", 20s);
  emptied.replace_files({});
  cluster.scheduler.run_for(15s);
  CHECK(emptied.daemon() != nullptr);
  CHECK(emptied.folder().contents().empty());
  CHECK(cluster.coordinator.record().epoch() == epoch);
  cluster.require_recovery();
  CHECK(&cluster.leader() != &emptied);
}

TEST_CASE_METHOD(RunningPair, "a standby that diverges is unlisted, and returns as a new member") {
  SimulatedMachine& standby = cluster.machines[cluster.leader().address() == "a" ? 1 : 0];
  const std::uint64_t id = standby.member_id();
  standby.daemon()->diverge();
  cluster.await("it is unlisted", [&] { return !cluster.may_lead(standby); });
  cluster.require_recovery();
  CHECK(standby.member_id() != id);
  CHECK(standby.daemon()->node().metrics().snapshots_fetched == 1);
  CHECK(tally["divergences"] == 1);
}

TEST_CASE_METHOD(RunningPair,
                 "a standby whose election may yet land does not return to its leader") {
  const std::string leader = cluster.leader().address();
  const std::string standby = leader == "a" ? "b" : "a";
  cluster.coordinator.cut_off(leader, 10s);
  cluster.coordinator.next_write_delay = 1500ms;
  cluster.network.cut(leader, standby, 2300ms);
  cluster.scheduler.run_for(10s);
  CHECK(cluster.leader().address() == standby);
  CHECK(tally["late records"] == 1);
  cluster.require_recovery();
}

TEST_CASE_METHOD(RunningPair, "a leader whose disk hangs hands over") {
  SimulatedMachine& stuck = cluster.leader();
  stuck.daemon()->stall(SimulatedDaemon::Thread::journal, 60s);
  cluster.scheduler.run_for(10s);
  CHECK(cluster.coordinator.record().leader().address() != stuck.address());
}

TEST_CASE("a cluster is founded however its members and the coordinator fail at the start") {
  Tally tally;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Simulation simulation(seed + std::uint64_t{test_seed()} * 40, tally);
    SimulatedCluster cluster(simulation);
    cluster.coordinator.trouble_rate = 0.8F;
    for (int i = 0; i < 2; ++i) cluster.add_machine().start();
    for (int crash = 0; crash < 4; ++crash) {
      cluster.scheduler.run_for(cluster.scheduler.up_to(500ms));
      SimulatedMachine& machine = cluster.any_machine();
      machine.crash(cluster.scheduler.random.chance(0.5F));
      machine.start();
    }
    cluster.coordinator.trouble_rate = 0;
    REQUIRE_NOTHROW(cluster.require_recovery());
  }
  CHECK(tally["late records of dead processes"] > 0);
}

}  // namespace
}  // namespace orrery::server
