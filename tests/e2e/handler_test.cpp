#include <random>
#include <set>

#include "village_fixture.hpp"
#include "watcher.hpp"

namespace orrery::e2e {
namespace {

constexpr const char* village_read =
    "fields: ['Account', 'Purse', 'Online', 'Offer', 'Bag'], relations: ['ChildOf', 'Likes']";
constexpr const char* village_changes =
    "{onSpawned: true, onDespawned: true, includeValues: true, onEvent: ['Rumour', 'Ripen'],"
    " onAdd: ['Account', 'Purse', 'Online', 'Offer', 'Bag', 'ChildOf', 'Likes'],"
    " onRemove: ['Account', 'Purse', 'Online', 'Offer', 'Bag', 'ChildOf', 'Likes']}";

/// Runs one tick with these inputs, which must all be accepted.
Stamp play_accepted(const Daemon& daemon, const EmitRequest& request) {
  if (request.inputs().empty()) return daemon.step();
  const EmitResponse response = emit_and(daemon, request, [&] { daemon.step(); });
  for (const Verdict& verdict : response.verdicts()) {
    REQUIRE(verdict.outcome() == Verdict::OUTCOME_ACCEPTED);
  }
  return response.stamp();
}

/// Follows spawns and despawns, each of which must be news.
void follow_lives(const Lines& notifications, std::set<std::uint64_t>& alive) {
  for (const std::string& line : notifications) {
    const auto entity = [&] { return std::stoull(line.substr(line.find(' '))); };
    if (line.starts_with("spawned")) REQUIRE(alive.insert(entity()).second);
    if (line.starts_with("despawned")) REQUIRE(alive.erase(entity()) == 1);
  }
}

void check_village_copy(Watcher& watcher, const Daemon& daemon) {
  REQUIRE(watcher.lines(1) == Replica(daemon, parse<QueryRequest>("{$0}", village_read)).lines());
  for (const auto& [type, field] : {std::pair("Inn", "free_seats"), std::pair("Diary", "lines")}) {
    REQUIRE(text_of(watcher.replicas[2].at(0, substitute("$0.$1", type, field))) ==
            text_of(daemon.resource(type).fields().at(field)));
  }
}

}  // namespace

TEST_CASE_METHOD(VillageFixture,
                 "of two inputs for one name, crop, offer or last seat, the first succeeds") {
  const std::uint64_t seller = daemon->spawn("{components: {Purse: {}}}");
  const std::uint64_t crop = daemon->spawn("{components: {Crop: {}}}");
  const std::uint64_t offer =
      daemon->spawn("{components: {Offer: {seller: '$0', price: 30}}}", seller);
  CHECK(play({input(ann, "Register", "name: 'Kim'"), input(bob, "Register", "name: 'Kim'"),
              input(ann, "Reap", "crop: '$0'", crop), input(bob, "Reap", "crop: '$0'", crop),
              input(bob, "Accept", "offer: '$0'", offer),
              input(ann, "Accept", "offer: '$0'", offer), input(ann, "Sit"), input(bob, "Sit")}) ==
        Lines{"ACCEPTED", "CANCELLED: that name is taken", "ACCEPTED",
              "CANCELLED: there is no such crop", "ACCEPTED", "CANCELLED: there is no such offer",
              "ACCEPTED", "CANCELLED: the inn is full"});
  CHECK(daemon->select("{allOf: ['Account']}") == Ids{ann});
  CHECK_THAT(daemon->component(ann, "Purse"), Is("{gold: 100, items: 1}"));
  CHECK_THAT(daemon->component(bob, "Purse"), Is("{gold: 70, items: 1}"));
  CHECK_THAT(daemon->component(seller, "Purse"), Is("{gold: 130, items: 0}"));
  CHECK_THAT(daemon->resource("Inn"), Is("{free_seats: 0}"));
}

TEST_CASE_METHOD(VillageFixture,
                 "inputs of different types are handled in their order of arrival") {
  play({input(ann, "Login"), input(bob, "Login")});
  play({input(ann, "Logout"), input(ann, "Login"), input(bob, "Login"), input(bob, "Logout")});
  CHECK(daemon->select("{allOf: ['Online']}") == Ids{ann});
}

TEST_CASE_METHOD(VillageFixture,
                 "a payment to a dead entity changes nothing, and the next one succeeds") {
  const std::uint64_t dead = daemon->spawn("{components: {Purse: {}}}");
  daemon->call<DespawnRequest>("{entities: ['$0']}", dead);
  const Lines verdicts = play(
      {input(ann, "Pay", "to: '$0', gold: 10", dead), input(bob, "Pay", "to: '$0', gold: 7", ann)});
  CHECK_THAT(verdicts.at(0), StartsWith(R"(FAILED: handler "Pay" threw)"));
  CHECK(verdicts.at(1) == "ACCEPTED");
  CHECK_THAT(daemon->component(ann, "Purse"), Is("{gold: 107, items: 0}"));
  CHECK_THAT(daemon->component(bob, "Purse"), Is("{gold: 93, items: 0}"));

  await_text(daemon->process(), R"(handler \"Pay\" threw)");
  CHECK(daemon->metrics().at(R"(orrery_system_failures_total{system="Pay"})") == 1);
  CHECK_THAT(Ctl(*daemon)("schedule"), Contains("Pay last failed with"));
}

TEST_CASE_METHOD(VillageFixture, "a handler shows in the schedule, timings, traces and metrics") {
  const SystemInfo say_info = find_by_name(daemon->call<GetScheduleRequest>().systems(), "Say");
  CHECK(say_info.phase() == "handlers");
  CHECK(say_info.plugin() == "village");
  CHECK_THAT(table_lines(Ctl(*daemon)("schedule")).at(1), StartsWith("handlers Accept on *"));

  const client::Client listener = daemon->connect();
  const auto timings = listener.call(WatchTicksRequest());
  timings->next();
  play({say(ann, "one"), say(bob, "two"), say(0, "three")});
  const WatchTicksResponse timed = timings->next().value();
  CHECK(timed.ticks(0).system_ns().at("Say") > 0);
  CHECK_FALSE(timed.ticks(0).system_ns().contains("Pay"));
  CHECK_THAT(daemon->call<GetTraceRequest>().json(),
             Contains(R"("name":"Say")") && Contains(R"("phase":"handlers","rows":3)"));
  const auto metrics = daemon->metrics();
  CHECK(metrics.at(R"(orrery_system_duration_seconds_count{system="Say"})") == 1);
  CHECK(metrics.at(R"(orrery_phase_duration_seconds_sum{phase="handlers"})") > 0);
  CHECK(metrics.at(R"(orrery_worker_busy_seconds_total{worker="0"})") >=
        metrics.at(R"(orrery_phase_duration_seconds_sum{phase="handlers"})"));
}

TEST_CASE_METHOD(VillageFixture,
                 "a disabled handler leaves its inputs unread, and its timers wait") {
  play({plant(ann, "rye", 0.2)});
  Ctl{*daemon}("disable Say");
  Ctl{*daemon}("disable Ripen");
  daemon->step(3);
  kill_and_start();
  CHECK(play({say(ann, "hello")}) == Lines{R"(UNREAD: the handler "Say" is disabled)"});
  CHECK(diary().empty());
  CHECK_THAT(table_lines(Ctl(*daemon)("timers")).at(1), StartsWith("1 Ripen 3 held"));

  Ctl{*daemon}("enable Say");
  Ctl{*daemon}("enable Ripen");
  play({say(ann, "again")});
  CHECK(diary() == Lines{"6 rye 5", "6 again 1"});
}

TEST_CASE("neither streams nor the world keep a trace of a transaction that was undone") {
  const Arguments flags{"--paused", "--workers", "1", "--plugin", test_plugin("village")};
  const Daemon gambling(flags);
  // These two get only the inputs that the first has accepted.
  const Daemon observed(flags);
  const Daemon unobserved(flags);
  Subscription heard(gambling, village_changes);
  Subscription expected(observed, village_changes);
  Watcher watcher(gambling, "{set: [{id: 1, $0}, {id: 2, resources: ['Inn', 'Diary']}]}",
                  village_read);

  std::mt19937 random(test_seed());
  std::set<std::uint64_t> alive;
  std::map<Verdict::Outcome, int> outcomes;
  int cascades = 0;
  for (int tick = 0; tick < 40; ++tick) {
    CAPTURE(tick);
    EmitRequest all;
    for (int i = 0; i < 12; ++i) {
      *all.add_inputs() = parse<Input>("{type: 'Gamble', value: {seed: $0}}", random());
    }
    const EmitResponse response = emit_and(gambling, all, [&] { gambling.step(); });
    EmitRequest accepted;
    for (int i = 0; i < all.inputs_size(); ++i) {
      const Verdict::Outcome outcome = response.verdicts(i).outcome();
      ++outcomes[outcome];
      if (outcome == Verdict::OUTCOME_ACCEPTED) *accepted.add_inputs() = all.inputs(i);
    }

    const Lines notifications = heard.until(response.stamp());
    REQUIRE(notifications == expected.until(play_accepted(observed, accepted)));
    follow_lives(notifications, alive);
    REQUIRE(to_vector(alive) == gambling.select("{}"));
    check_village_copy(watcher, gambling);
    play_accepted(unobserved, accepted);
    REQUIRE(gambling.hash() == unobserved.hash());
    cascades += int{std::ranges::any_of(notifications, [](const std::string& line) {
      return line.starts_with("removed ChildOf");
    })};
  }
  CHECK(outcomes[Verdict::OUTCOME_ACCEPTED] >= 100);
  CHECK(outcomes[Verdict::OUTCOME_CANCELLED] >= 30);
  CHECK(outcomes[Verdict::OUTCOME_FAILED] >= 30);
  CHECK(cascades >= 5);
}

}  // namespace orrery::e2e
