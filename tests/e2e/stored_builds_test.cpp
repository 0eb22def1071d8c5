#include <sys/stat.h>
#include <unistd.h>

#include "ledger_fixture.hpp"
#include "payroll_fixture.hpp"

namespace orrery::e2e {

TEST_CASE_METHOD(PayrollFixture,
                 "a crashed world comes back as the old build left it, and the new one runs on") {
  start({"--set", "payroll.staff=20000"});
  pay();
  daemon->kill();
  install("generous");
  start();
  CHECK(gold() == 100);
  pay();
  CHECK(gold() == 300);

  daemon->kill();
  install("verbose");
  start();
  CHECK(gold() == 300);
}

TEST_CASE_METHOD(LedgerFixture,
                 "a crashed world recovers, and then takes new fields and an upgrade step") {
  start();
  daemon->step(2);
  const std::uint64_t account = open_account(0);
  daemon->step(3);
  install(2);
  for (int crash = 0; crash < 2; ++crash) {
    crash_and_start();
    CHECK_THAT(daemon->component(account, "Account"),
               Is("{frozen: false, balance: '3', rate: 0.25}"));
    CHECK_THAT(daemon->resource("Bank"),
               Is("{days: '5', openings: 1, jinxed: false, upgrades: 1}"));
  }
}

TEST_CASE_METHOD(PayrollFixture, "one plugin can be swapped for another across a crash") {
  start();
  pay();
  daemon->kill();
  const Daemon next({"--paused", "--data-dir", data, "--plugin", test_plugin("ledger1")});
  CHECK(gold_in(next) == 100);
  CHECK(next.status().plugins_size() == 1);
  CHECK(next.resource("Bank").fields().at("openings").number_value() == 1);
}

TEST_CASE_METHOD(PayrollFixture, "a stored build that cannot be trusted is not loaded") {
  namespace fs = std::filesystem;
  start();
  pay();
  daemon->kill();
  const std::string stored = stored_builds().at(0);
  std::string why;
  SECTION("damaged") {
    folder.write("data/" + fs::path(stored).filename().string(), read_file(stored) + "x");
    why = "does not match its digest";
  }
  SECTION("a symbolic link") {
    fs::rename(stored, folder.path("elsewhere.so"));
    fs::create_symlink(folder.path("elsewhere.so"), stored);
    why = "symbolic link";
  }
  SECTION("not a regular file") {
    fs::remove(stored);
    REQUIRE(mkfifo(stored.c_str(), 0600) == 0);
    why = "not a regular file";
  }
  SECTION("open to all") {
    fs::permissions(stored, fs::perms::others_write, fs::perm_options::add);
    why = "other users may write";
  }
  // Only root can give a file away.
  if (geteuid() == 0) {
    SECTION("another user's") {
      REQUIRE(chown(stored.c_str(), 1, 0) == 0);
      why = "belongs to another user";
    }
    SECTION("open to another group") {
      REQUIRE(chown(stored.c_str(), 0, 1) == 0);
      fs::permissions(stored, fs::perms::group_write, fs::perm_options::add);
      why = "other users may write";
    }
  }
  install("generous");
  CHECK_THAT(LedgerFixture::startup_failure(flags()),
             Contains("diverges at tick 1") && Contains("--accept-divergence"));
  install("verbose");
  start();
  CHECK(gold() == 100);
  CHECK_THAT(daemon->log(), Contains(why) && Contains("paid a wage"));
}

TEST_CASE_METHOD(PayrollFixture,
                 "with --accept-divergence, the journal replays under the configured build, once") {
  start();
  pay();
  daemon->kill();
  install("generous");
  start({"--accept-divergence"});
  CHECK(gold() == 200);
  daemon->kill();
  start();
  CHECK(gold() == 200);
}

TEST_CASE_METHOD(PayrollFixture, "time travel crosses a reload, and needs no old file") {
  start();
  pay();
  pay();
  install("generous");
  reload();
  pay();
  for (const Arguments& plugins : {flags(), Arguments{"--data-dir", data}}) {
    const Daemon past(plugins + Arguments{"--replay-to", "1"});
    CHECK(gold_in(past) == 100);
    past.step(2);
    CHECK(gold_in(past) == 400);
  }
}

TEST_CASE_METHOD(PayrollFixture,
                 "time travel runs a build with more logging, if it computes alike") {
  start();
  pay();
  pay();
  const auto wages_logged = [](const Daemon& past) {
    return std::ranges::count(lines_of(past.log()), "paid a wage");
  };
  install("verbose");
  const Daemon verbose(flags({"--replay-to", "1"}));
  CHECK(wages_logged(verbose) == 1);
  verbose.step();
  CHECK(wages_logged(verbose) == 2);

  install("generous");
  const Daemon generous(flags({"--replay-to", "1"}));
  CHECK(gold_in(generous) == 100);
  generous.step();
  CHECK(gold_in(generous) == 200);
  CHECK_THAT(generous.log(), Contains("computes differently"));
}

TEST_CASE_METHOD(LedgerFixture, "time travel under a later version runs no upgrade step") {
  start();
  open_account(1);
  daemon->step();
  daemon->call<SnapshotRequest>();
  install(2);
  CHECK(Daemon(flags({"--replay-to", "1"})).hash() == daemon->hash());
}

TEST_CASE_METHOD(PayrollFixture, "a build stays for as long as a kept record needs it") {
  const Arguments keep_three{"--snapshots-kept", "3"};
  start(keep_three);
  for (const char* flavour : {"generous", "verbose"}) {
    pay();
    install(flavour);
    reload();
    daemon->call<SnapshotRequest>();
  }
  REQUIRE(stored_builds().size() == 3);
  start(keep_three);
  for (const std::size_t left : {2, 1}) {
    pay();
    daemon->call<SnapshotRequest>();
    CHECK(stored_builds().size() == left);
  }
  CHECK(read_file(stored_builds().at(0)) == read_file(folder.path("payroll.so")));
}

TEST_CASE_METHOD(PayrollFixture, "the manual's backup holds the builds that its journal needs") {
  start();
  pay();
  const std::string backup = folder.path("backup");
  std::filesystem::create_directory(backup);
  REQUIRE(run({"sh", "-c", R"(cp "$0"/0* "$1")", data, backup}).exit_code == 0);
  install("generous");
  CHECK(gold_in(Daemon(flags({"--data-dir", backup}))) == 100);
}

TEST_CASE_METHOD(PayrollFixture, "a directory that Resume writes afresh gets its builds again") {
  start();
  std::filesystem::remove_all(data);
  CHECK_THAT(status_of([&] { daemon->spawn(); }), StartsWith("UNAVAILABLE"));
  daemon->call<ResumeRequest>();
  daemon->call<PauseRequest>();
  pay();
  daemon->kill();
  install("generous");
  start();
  CHECK(gold() == 100);
}

TEST_CASE_METHOD(LedgerFixture, "an operator can go back a version, by naming what is lost") {
  install(2);
  start();
  const std::uint64_t account = daemon->spawn("{components: {Account: {frozen: true, rate: 1}}}");
  daemon->step();
  install(1);
  const std::string lost = "Account.balance,Account.rate,Bank.upgrades";

  SECTION("at a reload") {
    CHECK_THAT(daemon->failure_status<ReloadPluginRequest>("{name: 'ledger'}"),
               Contains("`orreryctl reload ledger --discard " + lost + "`"));
    CHECK_THAT(daemon->failure_status<ReloadPluginRequest>(
                   "{name: 'ledger', discard: ['Account.balance']}"),
               Contains("--discard " + lost));
    CHECK(run({ORRERYCTL, "--target", daemon->address(), "reload", "ledger", "--discard", lost})
              .exit_code == 0);
  }
  SECTION("at a start") {
    GENERATE(false, true) ? daemon->kill() : daemon.reset();
    CHECK_THAT(startup_failure(flags()), Contains("--discard " + lost));
    start({"--discard", lost});
  }
  daemon->step();
  CHECK_THAT(daemon->component(account, "Account"), Is("{coins: 0, percent: 0, frozen: true}"));
  const std::uint64_t hash = daemon->hash();

  // Without its later snapshots, the directory is as a crash straight after the migration leaves
  // it.
  daemon->kill();
  for (const auto& [name, contents] : files()) {
    if (name.ends_with("tick-1.snapshot")) std::filesystem::remove(data + "/" + name);
  }
  start();
  CHECK(daemon->hash() == hash);
}

}  // namespace orrery::e2e
