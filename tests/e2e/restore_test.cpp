#include "ledger_fixture.hpp"

namespace orrery::e2e {
namespace {

/// Runs the commands of docs/durability.md on a ledger.
class ManualFixture : public LedgerFixture {
 public:
  ManualFixture() { folder.write("world.toml", "data_dir = 'data'\nplugins = ['./ledger.so']"); }

  [[nodiscard]] ProcessResult shell(const std::string& script) const {
    const std::string programs = std::filesystem::path(ORRERYD).parent_path();
    return run({"env", "-C", folder.path(""), "sh", "-ec", "PATH=$0:$PATH\n" + script, programs});
  }

  /// Returns the first block of commands under that heading.
  [[nodiscard]] static std::string steps(const std::string& heading) {
    const std::string manual = read_file(SOURCE_DIR "/docs/durability.md");
    const std::string fence = "```sh\n";
    const std::size_t section = manual.find("# " + heading + "\n");
    REQUIRE(section != std::string::npos);
    const std::size_t first = manual.find(fence, section) + fence.size();
    return manual.substr(first, manual.find("```", first) - first);
  }

  void follow(const std::string& heading) const {
    const ProcessResult result = shell(steps(heading));
    INFO(result.errors);
    REQUIRE(result.exit_code == 0);
  }

  /// Checks that the world takes a write and a tick, and keeps them through a crash and a stop.
  void check_runs_on() {
    open_account(9);
    daemon->step();
    const std::uint64_t hash = daemon->hash();
    crash_and_start();
    CHECK(daemon->hash() == hash);
    start();
    CHECK(daemon->hash() == hash);
  }
};

}  // namespace

TEST_CASE_METHOD(ManualFixture, "the manual's steps restore a backup over a newer world") {
  start();
  open_account(1);
  daemon->step(3);
  const std::uint64_t hash = daemon->hash();
  follow("Backup");
  open_account(2);
  daemon.reset();

  follow("Restore a backup");
  start();
  CHECK(daemon->hash() == hash);
  check_runs_on();
}

TEST_CASE_METHOD(ManualFixture, "a backup that is copied over newer files stops the start") {
  start();
  open_account(1);
  SECTION("a newer snapshot") {
    follow("Backup");
    daemon->step();
    daemon.reset();
  }
  SECTION("a newer segment") {
    daemon.reset();
    follow("Backup");
    start();
    open_account(2);
    daemon->kill();
  }
  REQUIRE(shell("cp backup/0* data/").exit_code == 0);
  const auto before = files();
  CHECK_THROWS_WITH(Daemon(flags()), Contains("mixes two copies"));
  CHECK_THROWS_WITH(Daemon(flags({"--replay-to", "0"})), Contains("mixes two copies"));
  CHECK(files() == before);
}

TEST_CASE_METHOD(ManualFixture, "backups that are made into one folder give the latest world") {
  start({"--snapshots-kept", "1"});
  for (int round = 0; round < 3; ++round) {
    daemon->call<SnapshotRequest>();
    open_account(round);
    follow("Backup");
  }
  CHECK(Daemon(flags({"--data-dir", folder.path("backup")})).hash() == daemon->hash());
}

TEST_CASE_METHOD(ManualFixture,
                 "the manual's steps go back to a past tick, and the world runs on") {
  start();
  const std::string kept = "{components: {Account: {}}, options: {requestId: 'kept'}}";
  const std::uint64_t account = daemon->spawn(kept);
  daemon->step(120);
  const std::uint64_t hash = daemon->hash();
  open_account(2);
  daemon->step(5);
  daemon.reset();

  follow("Go back to a past tick");
  follow("Restore a backup");
  start();
  CHECK(daemon->status().stamp().tick() == 120);
  CHECK(daemon->spawn(kept) == account);
  CHECK(daemon->hash() == hash);
  check_runs_on();
  daemon.reset();

  const auto before = files();
  SECTION("the command changes nothing when it is run again") {
    CHECK_THAT(shell(steps("Go back to a past tick")).errors, Contains("already holds a world"));
    CHECK_THAT(shell("orreryd --config world.toml --replay-to 121 --save-to data").errors,
               Contains("already holds a world"));
    CHECK(files() == before);
  }
  SECTION("a file of the history that was given up stops the start") {
    REQUIRE(shell("cp replaced/*-tick-125.snapshot data/").exit_code == 0);
    CHECK_THROWS_WITH(Daemon(flags()), Contains("mixes two copies"));
  }
}

}  // namespace orrery::e2e
