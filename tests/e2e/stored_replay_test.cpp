// The directories in stored/ were written by the first release, and the files beside them hold the
// values that it computed. A failure here means that a stored world would come back changed.

#include <filesystem>
#include <map>

#include "daemon.hpp"
#include "world_summary.hpp"

namespace orrery::e2e {
namespace {

/// A paused daemon that has recovered a copy of a stored directory.
class RecoveredWorld {
 public:
  RecoveredWorld(const std::string& name, int workers, const Arguments& flags,
                 const Arguments& environment = {})
      : stored_(SOURCE_DIR "/tests/e2e/stored/" + name),
        daemon_(flags + Arguments{"--paused", "--workers", std::to_string(workers), "--data-dir",
                                  copy_directory()},
                environment) {}

  void check_as_recovered() const { check_against(stored_ + ".recovered.txt"); }

  void check_600_ticks_later() const {
    daemon_.step(600);
    check_against(stored_ + ".later.txt");
  }

  /// Repeats an Emit of the journal, with an input for each amount, to get the verdicts it had.
  [[nodiscard]] Lines verdicts_of(const std::string& request_id, const std::string& input,
                                  const std::vector<int>& amounts) const {
    auto request = parse<EmitRequest>("{options: {requestId: '$0'}}", request_id);
    for (const int amount : amounts) *request.add_inputs() = parse<Input>(input, amount);
    const EmitResponse response = daemon_.client.call(request);
    Lines verdicts;
    for (const Verdict& verdict : response.verdicts()) {
      verdicts.push_back(Verdict::Outcome_Name(verdict.outcome()));
      if (!verdict.reason().empty()) verdicts.back() += ": " + verdict.reason();
    }
    return verdicts;
  }

  [[nodiscard]] const Daemon& daemon() const { return daemon_; }

 private:
  [[nodiscard]] std::string copy_directory() const {
    std::filesystem::copy(stored_, folder_.path("data"));
    return folder_.path("data");
  }

  /// Lines are paired by subject, so that each failure shows one value and what it should be.
  void check_against(const std::string& file) const {
    struct Pair {
      std::string actual;
      std::string expected;
    };
    std::map<std::string, Pair> subjects;
    const auto subject_of = [](const std::string& line) { return line.substr(0, line.find(':')); };
    for (const std::string& line : summarize_world(daemon_))
      subjects[subject_of(line)].actual = line;
    for (const std::string& line : lines_of(read_file(file))) {
      subjects[subject_of(line)].expected = line;
    }
    CAPTURE(file, daemon_.status().workers());
    for (const auto& [subject, line] : subjects) CHECK(line.actual == line.expected);
  }

  std::string stored_;
  Folder folder_;
  Daemon daemon_;
};

RecoveredWorld recover_mishaps(int workers) {
  // The journal's own entity limit must apply to the replay, so none is given here.
  return {"v1-mishaps", workers, {"--plugin", test_plugin("mishaps")}};
}

RecoveredWorld recover_namesakes() {
  return {"v1-namesakes", 1, {"--plugin", test_plugin("namesakes")}};
}

}  // namespace

TEST_CASE("a journal of format 1 replays to the same bits, and its world runs on as it did") {
  const RecoveredWorld meadow("v1-meadow", GENERATE(1, 4), {"--plugin", test_plugin("meadow")},
                              {"ORRERY_CHUNK_BYTES=131072"});
  meadow.check_as_recovered();
  meadow.check_600_ticks_later();
}

TEST_CASE("a battle of format 1 replays with its players' inputs, and runs on as it did") {
  const RecoveredWorld battle(
      "v1-skirmish", GENERATE(1, 4),
      {"--plugin", "skirmish", "--set", "skirmish.units=400", "--set", "skirmish.seed=7"});
  battle.check_as_recovered();
  battle.check_600_ticks_later();
}

TEST_CASE("a journal of format 1 replays with the faults that its game code met") {
  const RecoveredWorld world = recover_mishaps(GENERATE(1, 4));
  world.check_as_recovered();
  const Daemon& daemon = world.daemon();

  {
    INFO("rows that follow a throwing row in its job have missed a turn");
    const auto gears_with = [&](int turns) {
      return daemon.select("{where: [{field: 'Gear.turns', value: $0}]}", turns).size();
    };
    CHECK(gears_with(40) == 323);
    CHECK(gears_with(39) == 773);
  }
  {
    INFO("a copied placeholder has stayed invalid, and has become another summoner's pet");
    const Ids summoners = daemon.select("{allOf: ['Summoner']}");
    REQUIRE(summoners.size() == 2);
    CHECK_THAT(daemon.component(summoners[0], "Portrait"), Is("{pet: '9277415232383221760'}"));
    CHECK(daemon.component(summoners[0], "Summoner").fields().at("heirloom").string_value() ==
          daemon.component(summoners[1], "Summoner").fields().at("pet").string_value());
  }
  {
    INFO("tips that were called unread have been taken, and a good bid has the bad one's reason");
    CHECK(world.verdicts_of("tips", "{type: 'Tip', value: {coins: $0}}", {1, 13, 20, 300}) ==
          Lines{"OUTCOME_ACCEPTED", "OUTCOME_ACCEPTED", "OUTCOME_UNREAD", "OUTCOME_UNREAD"});
    const std::string failed = R"(OUTCOME_FAILED: system "take_bids" threw: an unlucky bid)";
    CHECK(world.verdicts_of("bids", "{type: 'Bid', value: {coins: $0}}", {5, 13, 70}) ==
          Lines{"OUTCOME_ACCEPTED", failed, failed});
    CHECK_THAT(daemon.resource("Till"), Is("{tips: 321, last_tip_tick: '152', bids: 5}"));
  }
  {
    INFO("three swords were accepted and paid for at the entity limit, and one was spawned");
    CHECK(world.verdicts_of("swords", "{type: 'Buy', value: {price: $0}}", {100, 20, 3}) ==
          Lines(3, "OUTCOME_ACCEPTED"));
    CHECK_THAT(daemon.resource("Purse"), Is("{gold: 877}"));
    CHECK(daemon.select("{allOf: ['Sword']}").size() == 1);
  }
  {
    INFO("2^53 + 1, as a number in a Spawn, an Update and an input, has been stored as 2^53");
    CHECK(daemon.select("{where: [{field: 'Token.serial', value: '9007199254740992'}]}").size() ==
          3);
  }
}

TEST_CASE("a world of format 1 that met faults runs on as it did, where it meets no more") {
  recover_mishaps(GENERATE(1, 4)).check_600_ticks_later();
}

TEST_CASE("a journal of format 1 replays two C++ types of one short name as one component") {
  const RecoveredWorld world = recover_namesakes();
  world.check_as_recovered();
  // It was given ai::Timer{5}, and then net::Timer{9}.
  CHECK_THAT(world.daemon().component(4294967296, "Readings"), Is("{ai_ticks: 9, net_ticks: 9}"));
}

TEST_CASE("a world of format 1 with two C++ types of one short name runs on as it did") {
  recover_namesakes().check_600_ticks_later();
}

}  // namespace orrery::e2e
