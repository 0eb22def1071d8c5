#include "village_fixture.hpp"

namespace orrery::e2e {

TEST_CASE_METHOD(VillageFixture,
                 "an operator lists timers in order of delivery, and narrows that") {
  play({plant(ann, "oak", 60), plant(bob, "rye", 2, true),
        input(ann, "Ring", "bell: 'noon', seconds: 3"), plant(0, "moss", 4)});
  const Ctl ctl(*daemon);
  CHECK(table_lines(ctl("timers")) ==
        Lines{"TIMER TYPE TICK IN EVERY OWNER VALUE",
              substitute(R"(2 Ripen 21 2.00 s 2.00 s $0 plant="rye" bushels=5)", bob),
              substitute(R"(3 Toll 31 3.00 s - $0 bell="noon")", ann),
              R"(4 Ripen 41 4.00 s - - plant="moss" bushels=5)",
              substitute(R"(1 Ripen 601 60.00 s - $0 plant="oak" bushels=5)", ann)});
  const auto listed = [&](const std::string& flags) {
    const auto response = ctl.json<ListTimersResponse>("timers " + flags);
    Ids ids{response.matched()};
    for (const Timer& timer : response.timers()) ids.push_back(timer.id());
    return ids;
  };
  CHECK(listed("Ripen --limit 2") == Ids{3, 2, 4});
  CHECK(listed(substitute("--owner $0", ann)) == Ids{2, 3, 1});
  CHECK(listed(substitute("Toll --owner $0", bob)) == Ids{0});
  CHECK(ctl.failure("timers --limit 1") == "0 the first 1 of 4 timers\n");
  CHECK_THAT(ctl.failure("timers Ripn"), StartsWith("2 ") && Contains("Ripen"));
  CHECK_THAT(daemon->failure_status<ListTimersRequest>("{type: 'Purse'}"),
             StartsWith("INVALID_ARGUMENT"));
  CHECK_THAT(daemon->failure_status<ListTimersRequest>("{limit: 10001}"), Contains("10000"));
  CHECK(daemon->status().timers() == 4);
  CHECK(daemon->metrics().at("orrery_timers") == 4);
}

TEST_CASE_METHOD(VillageFixture, "a list of huge timers omits values, and ends early") {
  EmitRequest request;
  *request.add_inputs() = parse<Input>(plant(ann, "", 9));
  (*request.mutable_inputs(0)->mutable_value()->mutable_fields())["plant"].set_string_value(
      std::string(1'000'000, 'x'));
  request.set_skip_verdicts(true);
  request.mutable_options()->set_skip_sync(true);
  for (int i = 0; i < 20; ++i) daemon->client.call(request);
  play({plant(ann, "rye", 1)});

  const auto response = daemon->call<ListTimersRequest>();
  CHECK(response.matched() == 21);
  std::string omitted;
  for (const Timer& timer : response.timers()) {
    omitted += timer.omitted() ? 'o' : 'v';
    CHECK(timer.has_value() != timer.omitted());
  }
  CHECK(omitted == "vvvvvooooooooooooo");
}

TEST_CASE_METHOD(VillageFixture, "a timer that an operator cancels stays cancelled after kill -9") {
  play({plant(ann, "rye", 0.3, true), plant(ann, "oat", 0.5)});
  CHECK(Ctl(*daemon)("cancel 1 --request-id once") == "cancelled timer 1 at tick 1\n");
  kill_and_start();
  CHECK(Ctl(*daemon)("cancel 1 --request-id once") == "cancelled timer 1 at tick 1\n");
  CHECK_THAT(Ctl(*daemon).failure("cancel 1"), StartsWith("4 ") && Contains("is not waiting"));
  daemon->step(9);
  CHECK(diary() == Lines{"6 oat 5"});
}

TEST_CASE_METHOD(VillageFixture, "timers keep their ticks across kill -9 and a snapshot") {
  play({plant(ann, "rye", 0.4, true), plant(bob, "oat", 1), plant(0, "moss", 1.1)});
  daemon->step(4);
  const std::uint64_t hash = daemon->hash();
  SECTION("from the journal") {}
  SECTION("from a snapshot") { daemon->call<SnapshotRequest>(); }
  kill_and_start();
  CHECK(daemon->hash() == hash);
  daemon->call<DespawnRequest>("{entities: ['$0']}", bob);
  daemon->step(8);
  CHECK(diary() == Lines{"5 rye 5", "9 rye 5", "12 moss 5", "13 rye 5"});
}

TEST_CASE_METHOD(VillageFixture, "a reload migrates the events that timers hold") {
  play({plant(ann, "rye", 0.4)});
  std::string library = read_file(test_plugin("village"));
  for (std::size_t at = 0; (at = library.find("bushels", at)) != std::string::npos;) {
    library.replace(at, 7, "baskets");
  }
  std::filesystem::remove(folder.path("village.so"));
  folder.write("village.so", library);
  CHECK_THAT(daemon->failure_status<ReloadPluginRequest>("{name: 'village'}"),
             Contains("Ripen.bushels"));
  daemon->call<ReloadPluginRequest>("{name: 'village', discard: ['Ripen.bushels']}");
  CHECK_THAT(daemon->call<ListTimersRequest>().timers(0).value(), Is("{plant: 'rye', baskets: 1}"));
  kill_and_start();
  daemon->step(4);
  CHECK(diary() == Lines{"5 rye 1"});
}

TEST_CASE_METHOD(VillageFixture, "timers keep their seconds when the tick rate changes") {
  play({plant(ann, "oat", 1), plant(ann, "rye", 0.7, true)});
  daemon->step(4);
  daemon->kill();
  start("20");
  daemon->step(20);
  CHECK(diary() == Lines{"11 rye 5", "17 oat 5", "25 rye 5"});
}

}  // namespace orrery::e2e
