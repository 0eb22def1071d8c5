#include <future>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

Arguments with_referee() { return {"--plugin", test_plugin("referee")}; }

std::string bid(int amount) {
  return substitute("{type: 'Bid', value: {amount: $0, bidder: 'Ann'}}", amount);
}

/// Returns once the inputs are queued on the paused world, where they wait for a Step.
std::future<EmitResponse> queue(const Daemon& daemon, const std::string& json) {
  const std::uint64_t revision = daemon.status().stamp().revision();
  auto response = std::async([&daemon, json] { return daemon.call<EmitRequest>(json); });
  REQUIRE(wait_until([&] { return daemon.status().stamp().revision() > revision; }, test_timeout));
  return response;
}

}  // namespace

TEST_CASE("Emit gives each input its verdict, and the reply of game logic") {
  const Daemon daemon(with_referee());
  const EmitResponse response =
      daemon.call<EmitRequest>("{inputs: [$0, $1, {type: 'Whisper', value: {}}]}", bid(5), bid(-1));
  REQUIRE(response.verdicts_size() == 3);
  const Ids lots = daemon.select("{allOf: ['Lot']}");
  REQUIRE(lots.size() == 1);
  CHECK_THAT(response.verdicts(0),
             Is("{outcome: 'OUTCOME_ACCEPTED', reply: {lot: '$0', thanks: 'Ann'}}", lots[0]));
  CHECK_THAT(response.verdicts(1), Is("{outcome: 'OUTCOME_CANCELLED', reason: 'too low'}"));
  CHECK_THAT(response.verdicts(2), Is("{outcome: 'OUTCOME_UNREAD'}"));

  const Schema schema = find_by_name(daemon.call<DescribeRequest>().types(), "Bid");
  CHECK(find_by_name(schema.reply_fields(), "lot").type() == FIELD_TYPE_ENTITY);
}

TEST_CASE("a system that throws fails the inputs that it had not finished, and the world goes on") {
  const Daemon daemon(with_referee());
  const EmitResponse response = daemon.call<EmitRequest>("{inputs: [$0, $1, $0]}", bid(5), bid(13));
  CHECK(response.verdicts(0).outcome() == Verdict::OUTCOME_ACCEPTED);
  CHECK(response.verdicts(1).outcome() == Verdict::OUTCOME_FAILED);
  CHECK(response.verdicts(2).outcome() == Verdict::OUTCOME_FAILED);

  const SystemInfo system = find_by_name(daemon.call<GetScheduleRequest>().systems(), "judge_bids");
  CHECK(system.failures() == 1);
  CHECK_THAT(system.last_failure(), Contains("unlucky"));
  CHECK(wait_until([&] { return Contains("judge_bids").match(daemon.log()); }, test_timeout));
  CHECK(daemon.call<EmitRequest>("{inputs: [$0]}", bid(6)).verdicts(0).outcome() ==
        Verdict::OUTCOME_ACCEPTED);
}

TEST_CASE("on a paused world Emit is answered by the next Step, or at once without verdicts") {
  const Daemon daemon(with_referee() + Arguments{"--paused"});
  const EmitResponse queued =
      daemon.call<EmitRequest>("{inputs: [$0], skipVerdicts: true}", bid(1));
  CHECK(queued.verdicts().empty());
  CHECK(queued.stamp().tick() == 0);
  auto waiting = queue(daemon, substitute("{inputs: [$0]}", bid(2)));
  CHECK(daemon.status().entities() == 0);

  daemon.step(3);
  CHECK(waiting.get().stamp().tick() == 1);
  const Ids lots = daemon.select("{}");
  CHECK(daemon.query("{fields: ['Lot']}") ==
        Lines{substitute("$0 Lot.price=1", lots.at(0)), substitute("$0 Lot.price=2", lots.at(1))});
}

TEST_CASE("a retry of Emit, pending or done, gets the first verdicts and emits nothing") {
  const Daemon daemon(with_referee() + Arguments{"--paused"});
  const std::string request = substitute("{inputs: [$0], options: {requestId: 'bid-1'}}", bid(5));
  auto first = queue(daemon, request);
  const client::Client short_timeout(daemon.address(), std::chrono::milliseconds(500));
  CHECK_THAT(status_of([&] { short_timeout.call(parse<EmitRequest>(request)); }),
             StartsWith("DEADLINE_EXCEEDED"));
  auto second = std::async([&] { return daemon.call<EmitRequest>(request); });

  daemon.step();
  const std::string answer = json_of(first.get());
  CHECK_THAT(second.get(), Is(answer));
  CHECK_THAT(daemon.call<EmitRequest>(request), Is(answer));
  daemon.step();
  CHECK(daemon.status().entities() == 1);
}

TEST_CASE("on_event sends inputs and events once final, except cancelled and failed ones") {
  const Daemon daemon(with_referee() + Arguments{"--paused"});
  Subscription stream(daemon, "{onEvent: ['Bid', 'Sold'], includeValues: true}");
  daemon.call<EmitRequest>("{inputs: [$0, $1, $2], skipVerdicts: true}", bid(5), bid(-1), bid(13));
  CHECK(stream.until(daemon.step()) == Lines{"event Bid Bid.amount=5 Bid.bidder=Ann"});
  CHECK(stream.until(daemon.step()) == Lines{"event Sold Sold.price=5"});
}

TEST_CASE("one bad input fails the whole request, with an error that names the cause") {
  const Daemon daemon(with_referee() + Arguments{"--paused"});
  const auto status_with = [&](const std::string& input) {
    return daemon.failure_status<EmitRequest>("{inputs: [$0, $1], skipVerdicts: true}", bid(5),
                                              input);
  };
  const auto invalid = StartsWith("INVALID_ARGUMENT");
  CHECK_THAT(status_with("{type: 'Bud', value: {}}"), invalid && Contains("Bud"));
  CHECK_THAT(status_with("{type: 'Sold', value: {price: 1}}"), invalid && Contains("Sold"));
  CHECK_THAT(status_with("{type: 'Lot', value: {price: 1}}"), invalid && Contains("Lot"));
  CHECK_THAT(status_with("{type: 'Bid', value: {amount: 'all', bidder: ''}}"),
             invalid && Contains("amount"));
  CHECK_THAT(status_with("{type: 'Bid', value: {amount: 1}}"), invalid && Contains("bidder"));
  CHECK_THAT(status_with("{type: 'Bid'}"), invalid && Contains("Bid"));
  daemon.step();
  CHECK(daemon.status().entities() == 0);
}

TEST_CASE("a full input queue refuses more, keeps what it accepted, and has room after a tick") {
  const Daemon daemon(with_referee() + Arguments{"--paused"}, {"ORRERY_LIMITS_INPUT_BYTES=65536"});
  const auto request = parse<EmitRequest>(
      "{inputs: [{type: 'Bid', value: {amount: 1, bidder: '$0'}}], skipVerdicts: true}",
      std::string(4000, 'x'));
  std::uint64_t taken = 0;
  const std::string status = status_of([&] {
    for (; taken < 100; ++taken) daemon.client.call(request);
  });
  CHECK_THAT(status, StartsWith("RESOURCE_EXHAUSTED") && Contains("65536"));
  CHECK(taken > 0);
  daemon.step();
  CHECK(daemon.status().entities() == taken);
  CHECK_NOTHROW(daemon.client.call(request));
}

TEST_CASE("inputs that wait for a reader that is behind leave half of the calls to others") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("hazards")}, {"ORRERY_LIMITS_CALLS=8"});
  const std::string letter = "{inputs: [{type: 'Letter', value: {how: ''}}]}";
  std::array waiting{queue(daemon, letter), queue(daemon, letter), queue(daemon, letter),
                     queue(daemon, letter)};
  daemon.step();
  const client::Client impatient(daemon.address(), std::chrono::seconds(10));
  CHECK_THAT(
      status_of([&] { impatient.call(parse<EmitRequest>(letter)); }),
      StartsWith("RESOURCE_EXHAUSTED") && Contains("Letter is behind") && Contains("limits.calls"));
  daemon.step(3);
  for (auto& call : waiting) CHECK(call.get().verdicts(0).outcome() == Verdict::OUTCOME_ACCEPTED);
}

TEST_CASE("floats that are not finite and text that is not UTF-8 reach clients in readable form") {
  const Daemon daemon(with_referee() + Arguments{"--paused"});
  CHECK_THAT(daemon.resource("Oddities"),
             Is(R"({unknown: 'NaN', high: 'Infinity', low: '-Infinity', text: 'a\uFFFDb'})"));
}

}  // namespace orrery::e2e
