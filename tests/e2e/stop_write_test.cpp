#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <future>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

constexpr const char* one_bid =
    "{inputs: [{type: 'Bid', value: {amount: 7, bidder: 'Ada'}}], options: {requestId: 'bid'}}";

/// Sends a bid, stops the daemon while the bid waits for a tick, and returns the call's status.
std::string bid_during_stop(Daemon& daemon, EmitResponse& response) {
  auto waiting = std::async(std::launch::async, [&] {
    return status_of([&] { response = daemon.connect().call(parse<EmitRequest>(one_bid)); });
  });
  REQUIRE(wait_until([&] { return daemon.metrics()["orrery_input_bytes"] > 0; }, test_timeout));
  daemon.process().signal(SIGTERM);
  return waiting.get();
}

}  // namespace

TEST_CASE("an Emit that waits when a running world stops gets its verdict") {
  const Folder folder;
  const Arguments flags{"--tick-rate",       "0.001",    "--data-dir",
                        folder.path("data"), "--plugin", test_plugin("referee")};
  std::optional<Daemon> daemon(flags);
  // The first tick comes at once, and the next is 1,000 s away.
  REQUIRE(wait_until([&] { return daemon->status().stamp().tick() == 1; }, test_timeout));
  EmitResponse response;
  REQUIRE(bid_during_stop(*daemon, response) == "OK");
  CHECK(response.verdicts(0).outcome() == Verdict::OUTCOME_ACCEPTED);
  daemon.emplace(flags + Arguments{"--paused"});
  CHECK(daemon->select("{allOf: ['Lot']}").size() == 1);
}

TEST_CASE("an Emit that waits when a paused world stops is told what became of its inputs") {
  const Folder folder;
  Arguments flags{"--paused", "--plugin", test_plugin("referee")};
  EmitResponse response;
  std::optional<Daemon> daemon(flags);
  CHECK_THAT(bid_during_stop(*daemon, response), StartsWith("UNAVAILABLE") && Contains("is lost"));

  flags = flags + Arguments{"--data-dir", folder.path("data")};
  daemon.emplace(flags);
  CHECK_THAT(bid_during_stop(*daemon, response),
             StartsWith("UNAVAILABLE") && Contains("was applied"));
  daemon.emplace(flags);
  CHECK(daemon->status().stamp().tick() == 0);
  daemon->step();
  CHECK(daemon->call<EmitRequest>(one_bid).verdicts(0).outcome() == Verdict::OUTCOME_ACCEPTED);
  CHECK(daemon->select("{allOf: ['Lot']}").size() == 1);
}

TEST_CASE("no write that is told at a stop that it was not applied is in the world afterwards") {
  const Folder folder;
  const Arguments flags{"--data-dir", folder.path("data"), "--plugin", test_plugin("referee")};
  std::optional<Daemon> daemon(flags);
  constexpr int writers = 8;
  std::array<std::atomic<std::size_t>, writers> acknowledged{};
  const auto write_until_error = [&](int writer) {
    const client::Client client = daemon->connect();
    const auto spawn = parse<SpawnRequest>("{components: {Lot: {price: $0}}}", writer);
    const auto emit =
        parse<EmitRequest>("{inputs: [{type: 'Bid', value: {amount: $0, bidder: ''}}]}", writer);
    return status_of([&] {
      for (;; ++acknowledged.at(writer)) {
        writer % 2 == 0 ? (void)client.call(spawn) : (void)client.call(emit);
      }
    });
  };
  std::array<std::future<std::string>, writers> errors;
  for (int i = 0; i < writers; ++i)
    errors.at(i) = std::async(std::launch::async, write_until_error, i);
  wait_until(
      [&] {
        return std::ranges::all_of(acknowledged, [](const auto& count) { return count > 0; });
      },
      test_timeout);
  daemon->stop();
  for (const auto& error : errors) error.wait();

  daemon.emplace(flags + Arguments{"--paused"});
  daemon->step();
  for (int i = 0; i < writers; ++i) {
    // A call that never reached the daemon has gRPC's own error.
    const std::string error = errors.at(i).get();
    CAPTURE(i, error);
    CHECK_THAT(error, !Contains("stopping") || Contains("was not applied"));
    CHECK(daemon->select("{where: [{field: 'Lot.price', value: $0}]}", i).size() ==
          acknowledged.at(i));
  }
}

}  // namespace orrery::e2e
