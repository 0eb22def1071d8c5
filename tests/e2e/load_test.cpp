#include <csignal>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

Arguments light_load() { return {ORRERY_LOAD, "--json", "--rate", "1000", "--batch", "50"}; }

Arguments small_million_flags() {
  return {"--plugin", "million", "--set", "million.entities=1000"};
}

}  // namespace

TEST_CASE("orrery-load starts a daemon, loses no notification and prints its figures as JSON") {
  const ProcessResult load =
      run(light_load() + Arguments{"--seconds", "2", "--no-timing-gates", "--", "--set",
                                   "million.entities=1000", "--workers", "3"});
  INFO(load.output << load.errors);
  REQUIRE(load.exit_code == 0);
  const auto figures = parse<google::protobuf::Struct>(load.output).fields();
  CHECK(figures.at("passed").bool_value());
  CHECK(figures.at("workers").number_value() == 3);
  CHECK(figures.at("notifications_lost").number_value() == 0);
  // The first second alone spawns 1,000 entities, and each has 4 notifications on each of 4
  // streams.
  CHECK(figures.at("notifications_expected").number_value() > 16'000);
  for (const char* name : {"tick_median_ms", "tick_p99_ms", "ack_p99_ms", "memory_peak_mb"}) {
    CHECK(figures.at(name).number_value() > 0);
  }
  CHECK_THAT(load.errors, Contains("2 s |"));
}

TEST_CASE("orrery-load exits with 1 when the world does not hold its rate") {
  const Daemon daemon(small_million_flags());
  client::Process load(light_load() + Arguments{"--seconds", "3600", "--target", daemon.address()});
  REQUIRE(wait_until([&] { return Contains("1 s |").match(load.errors()); }, test_timeout));
  daemon.call<PauseRequest>();
  REQUIRE(wait_until([&] { return Contains("| 0 ticks").match(load.errors()); }, test_timeout));

  load.signal(SIGINT);
  CHECK(load.wait(test_timeout) == 1);
  const auto figures = parse<google::protobuf::Struct>(load.output()).fields();
  CHECK_THAT(json_of(figures.at("missed")), Contains("tick_rate_hz"));
  CHECK(daemon.status().entities() == 1000);  // The interrupted run despawned its entities.
}

TEST_CASE("orrery-load exits with 2 and the cause when it cannot run") {
  const auto error_for = [](const Arguments& flags) {
    const ProcessResult load = run(light_load() + flags);
    CHECK(load.exit_code == 2);
    CHECK(load.output.empty());
    return load.errors;
  };
  Daemon daemon(small_million_flags());
  const Arguments target{"--target", daemon.address()};
  CHECK_THAT(error_for({"--seconds", "0"}), Contains("--seconds"));
  CHECK_THAT(error_for({"--", "--set", "million.entities=many"}), Contains("million.entities"));
  CHECK_THAT(error_for(target + Arguments{"--bundle", "Dragon"}),
             Contains("Dragon") && Contains("Npc"));
  daemon.call<PauseRequest>();
  CHECK_THAT(error_for(target), Contains("paused"));
  daemon.stop();
  CHECK_THAT(error_for(target), Contains("UNAVAILABLE") && Contains(daemon.address()));
}

TEST_CASE("orrery-load gateways ends with every view's copy correct, even a stalled gateway's") {
  const Arguments mode = GENERATE(Arguments{"--stalled"}, Arguments{"--crowd", "--gateways", "5"});
  const ProcessResult load = run(
      light_load() + Arguments{"gateways", "--views", "20", "--held", "50", "--inputs", "200"} +
      mode +
      Arguments{"--seconds", "2", "--no-timing-gates", "--", "--set", "million.entities=10000"});
  INFO(load.output << load.errors);
  REQUIRE(load.exit_code == 0);
  const auto figures = parse<google::protobuf::Struct>(load.output).fields();
  CHECK(figures.at("mismatches").number_value() == 0);
  CHECK(figures.at("views").number_value() == (mode[0] == "--stalled" ? 25 : 20));
  for (const char* name :
       {"entities_per_view", "frames", "frame_mb_per_second", "input_to_frame_p99_ms"}) {
    CHECK(figures.at(name).number_value() > 0);
  }
}

TEST_CASE("orrery-load transfers finds every account right after it has killed its daemon") {
  const Arguments mode{ORRERY_LOAD, "transfers", "--json", "--seconds", "1", "--no-timing-gates"};
  const ProcessResult load =
      run(mode + Arguments{"--refused", "25", "--per-call", "100", "--callers", "3", "--", "--set",
                           "bank.accounts=50"});
  INFO(load.output << load.errors);
  REQUIRE(load.exit_code == 0);
  const auto figures = parse<google::protobuf::Struct>(load.output).fields();
  CHECK(figures.at("accounts").number_value() == 50);
  CHECK(figures.at("calls_retried").number_value() > 0);
  for (const char* name : {"verdicts_wrong", "gold_made_or_lost", "accounts_wrong"}) {
    CHECK(figures.at(name).number_value() == 0);
  }

  const ProcessResult aimed = run(mode + Arguments{"--rate", "5"});
  CHECK(aimed.exit_code == 2);
  CHECK_THAT(aimed.errors, Contains("transfers excludes --rate"));
}

TEST_CASE("orrery-load handoffs finds every trader in one world, with all the gold") {
  const Arguments mode{ORRERY_LOAD, "handoffs", "--json", "--seconds", "1", "--no-timing-gates"};
  const ProcessResult load = run(mode + Arguments{"--", "--set", "traders.count=20"});
  INFO(load.output << load.errors);
  REQUIRE(load.exit_code == 0);
  const auto figures = parse<google::protobuf::Struct>(load.output).fields();
  CHECK(figures.at("traders").number_value() == 40);
  CHECK(figures.at("journeys_audited").number_value() >= 40);
  CHECK(figures.at("handoff_median_ms").number_value() > 0);

  const ProcessResult half = run(mode + Arguments{"--second-target", "127.0.0.1:0"});
  CHECK(half.exit_code == 2);
  CHECK_THAT(half.errors, Contains("both --target and --second-target"));
}

}  // namespace orrery::e2e
