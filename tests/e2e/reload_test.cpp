#include <future>

#include "ledger_fixture.hpp"

namespace orrery::e2e {

TEST_CASE_METHOD(LedgerFixture,
                 "a reload swaps the code, migrates the world, and survives a crash") {
  const bool on_disk = GENERATE(true, false);
  start(on_disk ? Arguments{} : Arguments{"--data-dir", "off"});
  const std::uint64_t account = open_account(100);
  const std::string retried = "{components: {Account: {coins: 3}}, options: {requestId: 'a'}}";
  const std::uint64_t other = daemon->spawn(retried);
  const Stamp before = daemon->step();
  auto waiting = std::async(std::launch::async, [&] {
    return daemon->call<EmitRequest>(
        "{inputs: [{type: 'Deposit', value: {account: '$0', coins: 5}}]}", account);
  });
  wait_until([&] { return daemon->metrics()["orrery_input_bytes"] > 0; }, test_timeout);

  install(2);
  const auto reloaded = daemon->call<ReloadPluginRequest>("{name: 'ledger'}");
  CHECK_THAT(to_vector(reloaded.migrations()),
             Contains(Lines{"Holder: renamed from Owner", "Account.balance: renamed from coins",
                            "Account.percent: discarded, since it is gone",
                            R"(ledger: upgraded from version "1" to "2")"}));
  CHECK(reloaded.stamp().timeline() == before.timeline());
  CHECK(reloaded.stamp().schema_version() > before.schema_version());
  CHECK(daemon->status().plugins(0).version() == "2");
  daemon->step();
  CHECK_THAT(waiting.get().verdicts(0), Is("{outcome: 'OUTCOME_ACCEPTED', reply: {coins: '106'}}"));

  if (on_disk) crash_and_start();
  CHECK(daemon->spawn(retried) == other);
  CHECK_THAT(daemon->component(account, "Account"),
             Is("{frozen: false, balance: '116', rate: 0.25}"));
  CHECK_THAT(daemon->component(account, "Holder"), Is("{name: 'n100'}"));
  CHECK(daemon->call<ReloadPluginRequest>("{name: 'ledger'}").stamp().tick() == 2);
  CHECK_THAT(daemon->resource("Bank"), Is("{days: '2', openings: 1, jinxed: false, upgrades: 1}"));
}

TEST_CASE_METHOD(LedgerFixture,
                 "a reload that fails leaves the running version, and tells streams nothing") {
  start();
  open_account(1);
  daemon->call<UpdateRequest>("{resources: {Bank: {jinxed: true}}}");
  Subscription observation(*daemon, "{onSpawned: true}");
  const auto reload_status = [&] {
    return daemon->failure_status<ReloadPluginRequest>("{name: 'ledger'}");
  };
  const std::string whole = read_file(test_plugin("ledger2"));

  install(3);
  CHECK_THAT(reload_status(), StartsWith("FAILED_PRECONDITION") &&
                                  Contains("Account.percent is gone") &&
                                  Contains("Account.frozen is gone"));
  install(2);
  CHECK_THAT(reload_status(), Contains("the bank is jinxed"));
  folder.write("ledger.so", whole.substr(0, whole.size() / 2));
  CHECK_THAT(reload_status(), Contains("cut short"));
  folder.write("ledger.so", read_file(test_plugin("referee")));
  CHECK_THAT(reload_status(), Contains("referee"));
  CHECK_THAT(daemon->failure_status<ReloadPluginRequest>("{name: 'leger'}"),
             StartsWith("INVALID_ARGUMENT") && Contains(R"(did you mean "ledger")"));

  CHECK(daemon->status().plugins(0).version() == "1");
  open_account(2);
  CHECK(observation.until(daemon->step()).size() == 1);
  const std::uint64_t hash = daemon->hash();
  install(1);
  crash_and_start();
  CHECK(daemon->hash() == hash);
}

TEST_CASE_METHOD(LedgerFixture,
                 "streams survive a reload if the types and fields that they name still exist") {
  start();
  const std::uint64_t account = open_account(1);
  Subscription surviving(*daemon, "{onSpawned: true, onAdd: ['Account'], includeValues: true}");
  Subscription invalidated(*daemon, "{onAdd: ['Owner']}");
  const auto watch = daemon->client.call(
      parse<WatchRequest>("{set: [{id: 1, selector: {allOf: ['Account']}, fields: ['Account']},"
                          "       {id: 2, fields: ['Account.coins']}]}"));
  CHECK(watch->next()->deltas_size() == 2);

  install(2);
  const Stamp stamp = daemon->call<ReloadPluginRequest>("{name: 'ledger'}").stamp();
  const WatchResponse frame = watch->next().value();
  REQUIRE(frame.deltas_size() == 2);
  CHECK_THAT(frame.deltas(0).error(), Contains("coins"));
  CHECK_THAT(rows_of(frame.deltas(1).entered(0)).at(0),
             Contains(std::to_string(account)) && Contains("Account.balance=1"));
  CHECK_THAT(status_of([&] { invalidated.until(stamp); }),
             StartsWith("FAILED_PRECONDITION") && Contains("Owner"));
  // The upgrade step spawned one entity.
  CHECK(surviving.until(stamp).size() == 1);
  const auto spawned = daemon->call<SpawnRequest>("{components: {Account: {balance: 9}}}");
  CHECK_THAT(surviving.until(spawned.stamp()).at(1), Contains("Account.balance=9"));
}

TEST_CASE_METHOD(LedgerFixture,
                 "reloads of a running world lose no write, and keep no old copy open") {
  start({"--tick-rate", "500"});
  daemon->call<ResumeRequest>();
  std::atomic<bool> done = false;
  auto writer = std::async(std::launch::async,
                           [&, client = daemon->connect(),
                            request = parse<SpawnRequest>("{components: {Account: {}}}")] {
                             std::size_t count = 0;
                             for (; !done && count < 20'000; ++count) client.call(request);
                             return count;
                           });
  for (int i = 0; i < 20; ++i) daemon->call<ReloadPluginRequest>("{name: 'ledger'}");
  done = true;
  const std::size_t written = writer.get();
  const std::string maps = read_file(substitute("/proc/$0/maps", daemon->process().pid()));
  CHECK(std::ranges::count_if(lines_of(maps), [](const std::string& line) {
          return line.find("ledger") != std::string::npos && line.find("r-x") != std::string::npos;
        }) == 1);
  crash_and_start();
  CHECK(daemon->status().entities() == written);
}

}  // namespace orrery::e2e
