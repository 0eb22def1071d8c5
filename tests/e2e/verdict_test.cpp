#include <future>

#include "ledger_fixture.hpp"

namespace orrery::e2e {
namespace {

/// The reader of Tip throws on 13, and so falls a tick behind for each such tip.
Arguments with_tips_and_deposits() {
  return {"--paused", "--plugin", test_plugin("mishaps"), "--plugin", test_plugin("ledger1")};
}

std::string tip(int coins) { return substitute("{type: 'Tip', value: {coins: $0}}", coins); }

}  // namespace

TEST_CASE("an Emit that is partly decided survives a snapshot, a reload and a crash") {
  const Folder folder;
  const Arguments flags = with_tips_and_deposits() + Arguments{"--data-dir", folder.path("data")};
  auto daemon = std::make_unique<Daemon>(flags);
  const std::uint64_t account = daemon->spawn("{components: {Account: {coins: 1, percent: 0}}}");
  const std::string request = substitute(
      "{inputs: [{type: 'Deposit', value: {account: '$0', coins: 5}}, $1, $1, $2],"
      " options: {requestId: 'mixed'}}",
      account, tip(13), tip(4));
  const std::uint64_t revision = daemon->status().stamp().revision();
  auto first = std::async([&] { return status_of([&] { daemon->call<EmitRequest>(request); }); });
  REQUIRE(wait_until([&] { return daemon->status().stamp().revision() > revision; }, test_timeout));

  daemon->step();
  CHECK(daemon->metrics()["orrery_input_bytes"] > 0);
  daemon->call<ReloadPluginRequest>("{name: 'mishaps'}");
  daemon->call<SnapshotRequest>();
  daemon->step();
  daemon->kill();
  CHECK_THAT(first.get(), StartsWith("UNAVAILABLE"));

  daemon = std::make_unique<Daemon>(flags);
  auto retry = std::async([&] { return daemon->call<EmitRequest>(request); });
  daemon->step();
  const EmitResponse response = retry.get();
  CHECK(response.stamp().tick() == 3);
  REQUIRE(response.verdicts_size() == 4);
  CHECK_THAT(response.verdicts(0), Is("{outcome: 'OUTCOME_ACCEPTED', reply: {coins: '6'}}"));
  CHECK(response.verdicts(1).outcome() == Verdict::OUTCOME_FAILED);
  CHECK_THAT(response.verdicts(2).reason(), Contains("an unlucky tip"));
  CHECK_THAT(response.verdicts(3), Is("{outcome: 'OUTCOME_ACCEPTED'}"));
  CHECK_THAT(daemon->resource("Till"), Is("{tips: 4, last_tip_tick: '3', bids: 0}"));

  daemon->kill();
  daemon = std::make_unique<Daemon>(flags);
  CHECK(daemon->call<EmitRequest>(request).verdicts(0).has_reply());
}

TEST_CASE("inputs whose reader is behind stay charged, and leave room for other types") {
  const Daemon daemon(with_tips_and_deposits(), {"ORRERY_LIMITS_INPUT_BYTES=65536"});
  const auto emit = [&](const std::string& input) {
    return status_of(
        [&] { daemon.call<EmitRequest>("{inputs: [$0], skipVerdicts: true}", input); });
  };
  for (int i = 0; i < 30; ++i) REQUIRE(emit(tip(13)) == "OK");
  daemon.step();
  CHECK_THAT(emit(tip(1)), StartsWith("RESOURCE_EXHAUSTED") && Contains("Tip is behind"));
  CHECK(emit("{type: 'Bid', value: {coins: 1}}") == "OK");
  daemon.step(29);
  CHECK(daemon.metrics()["orrery_input_bytes"] == 0);
  CHECK(emit(tip(1)) == "OK");
}

TEST_CASE("at the entity limit, a purchase whose spawn is dropped is not accepted") {
  const Daemon daemon({"--plugin", test_plugin("mishaps")}, {"ORRERY_LIMITS_ENTITIES=1101"});
  const EmitResponse response =
      daemon.call<EmitRequest>("{inputs: [$0, $0]}", "{type: 'Buy', value: {price: 5}}");
  CHECK(response.verdicts(0).outcome() == Verdict::OUTCOME_ACCEPTED);
  CHECK(response.verdicts(1).outcome() == Verdict::OUTCOME_FAILED);
}

TEST_CASE("two plugins share a struct of one full name, and are refused for one short name") {
  const Arguments first{"--paused", "--plugin", test_plugin("namesakes"), "--plugin"};
  const Daemon daemon(first + Arguments{test_plugin("same_timer")});
  const std::uint64_t entity = daemon.spawn("{components: {Timer: {ticks: 0}}}");
  daemon.step();
  CHECK_THAT(daemon.component(entity, "Timer"), Is("{ticks: 11}"));

  CHECK_THAT(LedgerFixture::startup_failure(first + Arguments{test_plugin("other_timer")}),
             Contains("namesakes::ai::Timer") && Contains("oven::Timer"));
}

}  // namespace orrery::e2e
