#include <sys/resource.h>
#include <unistd.h>

#include <future>

#include "ledger_fixture.hpp"
#include "watcher.hpp"

namespace orrery::e2e {
namespace {

/// Makes the daemon's writes fail, as on a full disk, once a file reaches `bytes`.
void limit_file_size(Daemon& daemon, rlim_t bytes) {
  const rlimit limit{bytes, RLIM_INFINITY};
  REQUIRE(prlimit(daemon.process().pid(), RLIMIT_FSIZE, &limit, nullptr) == 0);
}

}  // namespace

TEST_CASE_METHOD(LedgerFixture, "a restart restores the world, after SIGTERM and after SIGKILL") {
  const bool crashes = GENERATE(false, true);
  start();
  const std::uint64_t account = open_account(998);
  daemon->call<DefineTypeRequest>("{schema: {name: 'Audited'}}");
  daemon->call<UpdateRequest>("{entities: [$0], set: {Audited: {}}}", account);
  daemon->call<SetSystemEnabledRequest>("{name: 'count_days'}");
  const std::string deposit = substitute(
      "{inputs: [{type: 'Deposit', value: {account: '$0', coins: 5}}], options: {requestId: 'a'}}",
      account);
  auto answered = std::async([&] { return daemon->call<EmitRequest>(deposit); });
  wait_until([&] { return daemon->metrics()["orrery_input_bytes"] > 0; }, test_timeout);
  const Stamp stamp = daemon->step(3);
  const EmitResponse verdicts = answered.get();
  const std::uint64_t hash = daemon->hash();

  crashes ? crash_and_start({"--workers", "3"}) : start();
  CHECK((daemon->log().find("replayed") != std::string::npos) == crashes);
  CHECK(daemon->hash() == hash);
  CHECK(daemon->status().stamp().tick() == 3);
  CHECK(daemon->status().stamp().timeline() != stamp.timeline());
  CHECK(json_of(daemon->call<EmitRequest>(deposit)) == json_of(verdicts));
  daemon->step();
  CHECK_THAT(daemon->resource("Bank"), Is("{days: '0', openings: 1, jinxed: false}"));
  CHECK_THAT(daemon->component(account, "Account"),
             Is("{coins: 1007, percent: 25, frozen: false}"));
  CHECK_THAT(daemon->failure_status<ObserveRequest>("{onSpawned: true, after: $0}", json_of(stamp)),
             StartsWith("OUT_OF_RANGE"));
}

TEST_CASE("kill -9 under load loses no acknowledged write, and time travel agrees with the past") {
  const Folder folder;
  const Arguments flags{"--data-dir",
                        folder.path("data"),
                        "--plugin",
                        "skirmish",
                        "--set",
                        "skirmish.units=300",
                        "--tick-rate",
                        "200",
                        "--snapshot-seconds",
                        "1",
                        "--snapshots-kept",
                        "100"};
  Ids acknowledged;
  std::map<std::uint64_t, std::uint64_t> hashes;
  for (std::uint64_t restart = 0; restart < 4; ++restart) {
    Daemon daemon(flags + Arguments{"--workers", std::to_string(1 + restart % 3)});
    daemon.call<DefineTypeRequest>("{schema: {name: 'Token'}}");
    const Ids tokens = daemon.select("{allOf: ['Token']}");
    std::ranges::sort(acknowledged);
    REQUIRE(std::ranges::includes(tokens, acknowledged));

    daemon.call<PauseRequest>();
    const std::uint64_t tick = daemon.step().tick();
    hashes[tick] = daemon.hash();
    daemon.call<ResumeRequest>();
    const auto request = parse<SpawnRequest>("{components: {Token: {}}}");
    std::vector<std::future<Ids>> writers(3);
    for (auto& writer : writers) {
      writer = std::async(std::launch::async, [&request, client = daemon.connect()] {
        Ids ids;
        status_of([&] {
          while (ids.size() < 20'000) ids.push_back(client.call(request).entities(0));
        });
        return ids;
      });
    }
    wait_until([&] { return daemon.status().stamp().tick() > tick + 30 + 70 * restart; },
               test_timeout);
    daemon.kill();
    for (auto& writer : writers) std::ranges::copy(writer.get(), std::back_inserter(acknowledged));
  }
  CHECK(acknowledged.size() > 20);
  for (const auto& [tick, hash] : hashes) {
    CHECK(Daemon({"--data-dir", folder.path("data"), "--replay-to", std::to_string(tick)}).hash() ==
          hash);
  }
}

TEST_CASE_METHOD(LedgerFixture,
                 "a disk that fails pauses the world until a Resume finds it working again") {
  start();
  const std::uint64_t account = open_account(1);
  daemon->call<ResumeRequest>();
  Subscription observation(*daemon, "{onSpawned: true}");
  // The limit also applies to the daemon's log file, so it must leave room for the log.
  limit_file_size(*daemon, 100'000);
  const std::string large = substitute(
      "{components: {Owner: {name: '$0'}}, options: {requestId: 'x'}}", std::string(200'000, 'x'));
  CHECK_THAT(status_of([&] { daemon->spawn(large); }),
             StartsWith("UNAVAILABLE") && Contains("File too large"));

  const GetStatusResponse status = daemon->status();
  CHECK(status.paused());
  CHECK_THAT(status.data_directory().journal_failure(), Contains(data) && Contains("too large"));
  CHECK(daemon->client.serving());
  CHECK(daemon->metrics()["orrery_journal_failed"] == 1);
  CHECK(daemon->metrics()[R"(orrery_disk_errors_total{error="EFBIG"})"] == 1);
  CHECK(daemon->get(account).components().contains("Account"));
  CHECK_THAT(daemon->failure_status<SpawnRequest>("{options: {skipSync: true}}"),
             StartsWith("UNAVAILABLE"));
  CHECK_THAT(daemon->failure_status<StepRequest>("{}"), StartsWith("UNAVAILABLE"));
  CHECK_THAT(daemon->failure_status<ResumeRequest>("{}"), StartsWith("UNAVAILABLE"));
  CHECK_THAT(daemon->failure_status<ReloadPluginRequest>("{name: 'ledger'}"),
             StartsWith("UNAVAILABLE"));
  CHECK(observation.read().notifications().empty());

  limit_file_size(*daemon, RLIM_INFINITY);
  daemon->call<ResumeRequest>();
  CHECK_FALSE(daemon->status().paused());
  CHECK(daemon->metrics()["orrery_journal_failed"] == 0);
  const std::uint64_t spawned = daemon->spawn(large);
  CHECK(observation.until(daemon->call<PauseRequest>().stamp()).size() == 1);
  CHECK_THAT(daemon->log(), Contains("the journal cannot be written"));
  const std::uint64_t hash = daemon->hash();
  crash_and_start();
  CHECK(daemon->hash() == hash);
  CHECK(daemon->get(spawned).components().contains("Owner"));
}

// AddressSanitizer ends a process that runs out of memory.
#ifndef __SANITIZE_ADDRESS__
TEST_CASE("a snapshot that has no memory for its copy counts as failed, and the next one works") {
  const Folder folder;
  Daemon daemon({"--paused", "--plugin", "million", "--data-dir", folder.path("data")});
  daemon.step();
  const pid_t pid = daemon.process().pid();
  const rlim_t mapped = std::stoull(read_file(substitute("/proc/$0/statm", pid))) * getpagesize();
  // The copy takes 79 MB.
  rlimit limit{mapped + 50'000'000, RLIM_INFINITY};
  REQUIRE(prlimit(pid, RLIMIT_AS, &limit, nullptr) == 0);
  CHECK_THAT(daemon.failure_status<SnapshotRequest>("{}"), StartsWith("UNAVAILABLE"));

  limit.rlim_cur = RLIM_INFINITY;
  REQUIRE(prlimit(pid, RLIMIT_AS, &limit, nullptr) == 0);
  CHECK(daemon.metrics()["orrery_snapshot_failures_total"] == 1);
  CHECK(daemon.call<SnapshotRequest>().stamp().tick() == 1);
}
#endif

TEST_CASE_METHOD(LedgerFixture,
                 "a second daemon on the same directory exits with one line of error") {
  start();
  const auto before = files();
  const ProcessResult second =
      run(Arguments{ORRERYD, "--listen", "127.0.0.1:0", "--metrics-listen", "off"} + flags());
  CHECK(second.exit_code == 1);
  CHECK(lines_of(second.errors).size() == 1);
  CHECK_THAT(second.errors, Contains("--data-dir") && Contains("another daemon"));
  CHECK(files() == before);

  const std::string elsewhere = folder.path("elsewhere");
  CHECK_THAT(startup_failure({"--data-dir", elsewhere, "--listen", daemon->address()}),
             Contains("--listen"));
  CHECK_FALSE(std::filesystem::exists(elsewhere));
}

TEST_CASE_METHOD(
    LedgerFixture,
    "a replay under a changed plugin, with no stored build, stops and touches no file") {
  start();
  daemon->step(2);
  open_account(0);
  daemon->call<SnapshotRequest>();
  daemon->step(3);
  daemon->kill();
  for (const auto& [name, contents] : files()) {
    if (name.ends_with(".so")) std::filesystem::remove(data + "/" + name);
  }
  const auto before = files();
  install(2);
  CHECK_THAT(startup_failure(flags()), Contains("diverges at tick 3") && Contains("ledger") &&
                                           Contains("SIGTERM") && Contains("--accept-divergence"));
  CHECK_THAT(startup_failure({"--data-dir", data}), Contains("is not loaded"));
  CHECK(files() == before);

  SECTION("the new plugin starts after a clean stop under the old one") {
    install(1);
    start();
    daemon.reset();
    install(2);
    start();
    CHECK_THAT(daemon->query("{fields: ['Account.balance'], selector: {allOf: ['Account']}}").at(0),
               Contains("balance=3"));
    crash_and_start();
    CHECK(daemon->resource("Bank").fields().at("upgrades").number_value() == 1);
  }
  SECTION("--accept-divergence is needed only once") {
    start({"--accept-divergence"});
    crash_and_start();
    CHECK(daemon->status().stamp().tick() == 5);
    CHECK_THAT(daemon->query("{fields: ['Account.balance'], selector: {allOf: ['Account']}}").at(0),
               Contains("balance=30"));
  }
}

TEST_CASE_METHOD(LedgerFixture,
                 "a crashed world is replayed under its own settings before it takes new ones") {
  start({"--plugin", "million", "--set", "million.entities=3000"});
  daemon->step(5);
  const std::uint64_t hash = daemon->hash();
  daemon->kill();
  daemon.reset();
  const Arguments changed{"--paused",
                          "--data-dir",
                          data,
                          "--tick-rate",
                          "10",
                          "--plugin",
                          "million",
                          "--plugin",
                          test_plugin("referee"),
                          "--plugin",
                          folder.path("ledger.so")};
  daemon = std::make_unique<Daemon>(changed, Arguments{"ORRERY_CHUNK_BYTES=16KiB"});
  CHECK(daemon->status().entities() == 3000);
  CHECK(daemon->status().tick_rate() == 10);
  // Only the new plugin has started up.
  CHECK(daemon->resource("Bank").fields().at("openings").number_value() == 1);
  CHECK(daemon->resource("Oddities").fields().at("high").string_value() == "Infinity");
  daemon->step(2);
  CHECK(Daemon(flags({"--replay-to", "5"})).hash() == hash);
  CHECK(Daemon(changed + Arguments{"--replay-to", "7"}).hash() == daemon->hash());
}

TEST_CASE_METHOD(LedgerFixture,
                 "a replay serves a tick of a live world, and Step follows the journal") {
  start();
  std::vector<std::uint64_t> hashes{daemon->hash()};
  for (int tick = 1; tick <= 4; ++tick) {
    open_account(tick);
    // This snapshot holds a write made after tick 2, so a replay to tick 2 must not start from it.
    if (tick == 3) daemon->call<SnapshotRequest>();
    daemon->step();
    hashes.push_back(daemon->hash());
  }
  const auto before = files();
  for (const int tick : {0, 2, 4}) {
    CHECK(Daemon(flags({"--replay-to", std::to_string(tick)})).hash() == hashes[tick]);
  }
  CHECK_THAT(startup_failure(flags({"--replay-to", "5"})), Contains("ends at tick 4"));

  const Daemon past(flags({"--replay-to", "1"}));
  CHECK(past.status().data_directory().read_only());
  CHECK_THAT(past.failure_status<SpawnRequest>("{}"), StartsWith("FAILED_PRECONDITION"));
  CHECK_THAT(past.failure_status<SnapshotRequest>("{}"), StartsWith("FAILED_PRECONDITION"));
  CHECK(past.step(3).tick() == 4);
  CHECK(past.hash() == hashes[4]);
  CHECK(files() == before);

  open_account(5);
  CHECK_THAT(past.failure_status<StepRequest>("{}"), StartsWith("OUT_OF_RANGE"));
  daemon->step();
  past.step();
  CHECK(past.hash() == daemon->hash());
}

TEST_CASE_METHOD(LedgerFixture, "a replay's writes bring no frame ahead of a stream's period") {
  start();
  for (int tick = 1; tick <= 4; ++tick) {
    open_account(tick);
    daemon->step();
  }
  const Daemon past(flags({"--replay-to", "0"}));
  Watcher watcher(past, "{set: [{fields: ['Account']}], everyTicks: 4}");
  CHECK(watcher.frame().stamp().tick() == 0);
  past.step(4);
  CHECK(watcher.frame().stamp().tick() == 4);
}

TEST_CASE_METHOD(LedgerFixture,
                 "a copy of a live directory, made as the manual says, is a backup") {
  start({"--tick-rate", "500", "--snapshots-kept", "3"});
  daemon->call<ResumeRequest>();
  for (int round = 0; round < 3; ++round) {
    const std::uint64_t account = open_account(round);
    auto snapshot =
        std::async(std::launch::async, [&] { return daemon->client.call(SnapshotRequest()); });
    const std::string backup = folder.path(substitute("backup$0", round));
    std::filesystem::create_directory(backup);
    run({"sh", "-c", R"(cp "$0"/0* "$1")", data, backup});
    const SnapshotResponse written = snapshot.get();
    CHECK(std::filesystem::file_size(data + "/" + written.file()) == written.bytes());
    CHECK(Daemon(flags({"--data-dir", backup})).get(account).components().contains("Owner"));
  }
}

TEST_CASE_METHOD(LedgerFixture, "a directory of format version 1 opens, with all of its values") {
  std::filesystem::copy(SOURCE_DIR "/tests/e2e/stored/v1", data);
  start();
  CHECK(daemon->status().stamp().tick() == 5);
  CHECK(daemon->status().entities() == 3);
  CHECK_THAT(daemon->resource("Bank"), Is("{days: '4', openings: 1, jinxed: false}"));
  CHECK_THAT(daemon->get(4294967296), Is(R"({id: '4294967296',
      components: {Account: {coins: 1010, percent: 25, frozen: false}, Owner: {name: 'Åsa'}, Rich: {}},
      relations: [{type: 'Owes', target: '4294967299', value: {amount: 2.5}},
                  {type: 'Owes', target: '8589934594', value: {amount: -1}}]})"));
  CHECK_THAT(daemon->get(4294967299), Is(R"({id: '4294967299', components: {
      Account: {coins: -7, percent: 0, frozen: true},
      Every: {i8: -8, i16: -16, i64: '-64', u16: 16, u64: '18446744073709551615', f32: 0.5,
              entity: '4294967296', bytes: 'AAH/'}}})"));
  CHECK_THAT(daemon->component(8589934594, "Account"),
             Is("{coins: 42, percent: 0, frozen: false}"));
  CHECK_FALSE(find_by_name(daemon->call<GetScheduleRequest>().systems(), "count_days").enabled());

  // One request id is in the snapshot, one is in the journal, and one belongs to an Emit that was
  // waiting for its tick when the snapshot was taken.
  const std::string spawn = "{components: {Account: {coins: $0}}, options: {requestId: '$1'}}";
  CHECK(daemon->spawn(spawn, 1, "old") == 4294967297);
  CHECK(daemon->spawn(spawn, 40, "new") == 8589934594);
  CHECK_THAT(daemon
                 ->call<EmitRequest>(
                     "{inputs: [{type: 'Deposit', value: {account: '4294967296', coins: 7}}],"
                     " options: {requestId: 'waiting'}}")
                 .verdicts(0),
             Is("{outcome: 'OUTCOME_ACCEPTED', reply: {coins: '1008'}}"));
  CHECK(daemon->spawn() == 8589934593);
}

TEST_CASE_METHOD(LedgerFixture,
                 "a waiting Emit is told that the disk failed, and Resume refills an empty disk") {
  start();
  const std::uint64_t account = open_account(1);
  auto waiting = std::async(std::launch::async,
                            [&, client = daemon->connect(),
                             request = parse<EmitRequest>(
                                 "{inputs: [{type: 'Deposit', value: {account: '$0', coins: 5}}]}",
                                 account)] { return status_of([&] { client.call(request); }); });
  wait_until([&] { return daemon->metrics()["orrery_input_bytes"] > 0; }, test_timeout);
  std::filesystem::remove_all(data);
  limit_file_size(*daemon, 100'000);
  status_of(
      [&] { daemon->spawn("{components: {Owner: {name: '$0'}}}", std::string(200'000, 'x')); });
  CHECK_THAT(waiting.get(), StartsWith("UNAVAILABLE") && Contains("was applied"));

  limit_file_size(*daemon, RLIM_INFINITY);
  std::filesystem::create_directory(data);
  daemon->call<ResumeRequest>();
  daemon->call<PauseRequest>();
  const std::uint64_t hash = daemon->hash();
  crash_and_start();
  CHECK(daemon->hash() == hash);
}

TEST_CASE("a plugin that was only rebuilt is replayed under its recorded settings") {
  const Folder folder;
  const auto flags = [&](const std::string& extra_bytes) {
    const auto file =
        std::filesystem::path(ECS_LIBRARY).parent_path() / "orrery/plugins/skirmish.so";
    return Arguments{"--paused", "--data-dir", folder.path("data"), "--plugin",
                     folder.write("game.so", read_file(file) + extra_bytes)};
  };
  const Daemon live(flags("") +
                    Arguments{"--set", "skirmish.units=50", "--set", "skirmish.seed=9"});
  live.step(90);
  CHECK(Daemon(flags("\n") + Arguments{"--replay-to", "90"}).hash() == live.hash());
}

}  // namespace orrery::e2e
