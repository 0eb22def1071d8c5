#include "../../catch.hpp"
#include "census.hpp"

namespace orrery::server {
namespace {

/// Three worlds whose only inputs are the test's. North has had letters 1 and 2 handled by south.
struct QuietWorlds {
  using Decision = MessageHost::Decision;
  /// A copy of a world's disk. One that is made block by block keeps the files' identities.
  struct Backup {
    SimulatedMachine::Files files;
    std::map<std::string, std::uint64_t> identities;
  };

  QuietWorlds() {
    north.leader().options.settings.worlds.others.push_back({"east", south.leader().address()});
    for (SimulatedWorld& world : worlds.all) {
      world.clients_call = false;
      world.start();
    }
    deliver(north, "south", 1);
    deliver(north, "south", 2);
    // The answers reach the disk with the next periodic flush.
    worlds.scheduler.run_for(2s);
  }

  void deliver(SimulatedWorld& from, const std::string& to, std::uint32_t mark) {
    from.post(to, mark);
    await_answers(from, to);
  }
  /// Returns when south has handled the letter and synced that, and north has not heard of it.
  void deliver_without_answer(std::uint32_t mark) {
    worlds.network.cut(south.leader().address(), north.leader().address(), 3s);
    north.post("south", mark);
    worlds.scheduler.run_for(1500ms);
    REQUIRE(south.letters_with("north").handled.back() == mark);
  }
  void await_answers(SimulatedWorld& from, const std::string& to) {
    worlds.await("the messages are answered", {&from}, [&] {
      return from.world().unanswered(to) == 0 && Census::has_only_wage_timers(from.world());
    });
  }
  void restart(SimulatedWorld& world) {
    world.shut_down();
    world.start();
    worlds.await("it has restarted", {&world}, [] { return true; });
  }

  static Backup back_up(SimulatedWorld& world, bool by_blocks) {
    Backup backup{world.leader().world_files(), {}};
    for (const auto& [name, bytes] : backup.files) {
      if (by_blocks) backup.identities[name] = world.leader().folder().names.at(name)->identity;
    }
    return backup;
  }
  void restore(SimulatedWorld& world, const Backup& backup) {
    world.shut_down();
    world.checker.forget_promises();
    world.leader().replace_files(backup.files);
    for (const auto& [name, identity] : backup.identities) {
      world.leader().folder().names.at(name)->identity = identity;
    }
    restart(world);
  }
  void rename(SimulatedWorld& world, const std::string& name) {
    world.leader().options.settings.worlds.name = name;
    restart(world);
  }

  /// Returns the number of messages that the decision concerns, or why it was refused.
  std::string decide(SimulatedWorld& world, Decision decision, const std::string& other = "") {
    std::string result;
    world.leader().daemon()->call([&](TestNode& node) {
      try {
        node.resolve_world(decision, other, [&](const Status&, const Stamp&, std::uint64_t count) {
          result = std::to_string(count);
        });
      } catch (const StatusError& error) {
        result = error.what();
      }
    });
    world.await("the decision is answered", [&] { return !result.empty(); });
    return result;
  }

  /// Requires that what north has for south stays where it is, even when both have restarted.
  void require_nothing_passes(const std::string& to = "south") {
    const Marks handled = south.letters_with("north").handled;
    const std::size_t waiting = north.world().unanswered(to);
    REQUIRE(waiting > 0);
    worlds.scheduler.run_for(15s);
    restart(north);
    restart(south);
    worlds.scheduler.run_for(15s);
    CHECK(south.letters_with("north").handled == handled);
    CHECK(north.world().unanswered(to) == waiting);
  }

  /// A copy that the daemon can recognise stays suspended until it is claimed.
  void claim_if_copied(SimulatedWorld& world, bool by_blocks) {
    CHECK(world.state().messaging().suspension().empty() == by_blocks);
    if (by_blocks) return;
    require_nothing_passes();
    CHECK_THAT(world.state().messaging().suspension(), Contains("restored backup"));
    decide(world, Decision::claim);
  }

  void require_letters(const Marks& handled, const Marks& accepted) {
    await_answers(north, "south");
    CHECK(south.letters_with("north").handled == handled);
    CHECK(north.letters_with("south").accepted == accepted);
    CHECK_FALSE(north.view_of("south").mismatched);
    CHECK_FALSE(south.view_of("north").mismatched);
  }

  Tally tally;
  SimulatedWorlds worlds{test_seed(), tally};
  SimulatedWorld& north = worlds.all[0];
  SimulatedWorld& south = worlds.all[1];
  SimulatedWorld& west = worlds.all[2];
};

TEST_CASE_METHOD(QuietWorlds, "a wiped receiver gets no message until it is forgotten") {
  restore(south, {});
  north.post("south", 3);
  require_nothing_passes();
  CHECK(north.view_of("south").mismatched);
  CHECK_THAT(north.view_of("south").error, Contains("wiped"));
  deliver(north, "west", 4);
  deliver(west, "south", 5);

  CHECK(decide(north, Decision::forget, "south") == "1");
  require_letters({3}, {1, 2, 3});
}

TEST_CASE_METHOD(QuietWorlds, "a wiped sender's messages are not taken for its earlier ones") {
  restore(north, {});
  for (const std::uint32_t mark : {3U, 4U, 5U}) north.post("south", mark);
  require_nothing_passes();
  CHECK(south.view_of("north").mismatched);
  CHECK_THAT(north.view_of("south").error, Contains("wiped"));

  CHECK(decide(south, Decision::forget, "north") == "0");
  require_letters({1, 2, 3, 4, 5}, {3, 4, 5});
}

TEST_CASE_METHOD(QuietWorlds, "a restored receiver gets no message until it is forgotten") {
  const bool by_blocks = GENERATE(false, true);
  CAPTURE(by_blocks);
  const Backup backup = back_up(south, by_blocks);
  deliver(north, "south", 3);
  restore(south, backup);
  north.post("south", 4);
  claim_if_copied(south, by_blocks);
  require_nothing_passes();
  CHECK(north.view_of("south").mismatched);
  CHECK_THAT(north.view_of("south").error, Contains("restored"));

  CHECK(decide(north, Decision::forget, "south") == "1");
  require_letters({1, 2, 4}, {1, 2, 3, 4});
}

TEST_CASE_METHOD(QuietWorlds, "a restored sender that uses an id again gets no earlier verdict") {
  const bool by_blocks = GENERATE(false, true);
  CAPTURE(by_blocks);
  const Backup backup = back_up(north, by_blocks);
  deliver_without_answer(3);
  restore(north, backup);
  north.post("south", 5);
  north.post("south", 6);
  const Peer& known = *south.state().messaging().find("north");
  REQUIRE(host::list_outboxes(north.state().game().app).at(0).first == known.verdicts.back().id);
  claim_if_copied(north, by_blocks);
  require_nothing_passes();
  CHECK(south.view_of("north").mismatched);

  CHECK(decide(south, Decision::forget, "north") == "0");
  require_letters({1, 2, 3, 5, 6}, {1, 2, 5, 6});
}

TEST_CASE_METHOD(QuietWorlds, "a world that has moved whole needs only a claim") {
  deliver_without_answer(3);
  restore(north, back_up(north, false));
  claim_if_copied(north, false);
  require_letters({1, 2, 3}, {1, 2, 3});
}

TEST_CASE_METHOD(QuietWorlds, "a late greeting of an earlier daemon is no sign of a restore") {
  std::string late;
  north.on_frame = [&](SimulatedDaemon& /*daemon*/, const std::string& bytes) {
    v1::ExchangeFrame frame;
    if (frame.ParseFromString(bytes) && frame.hello().to() == "south" && late.empty()) late = bytes;
  };
  restart(north);
  deliver(north, "south", 3);
  restart(north);
  deliver(north, "south", 4);
  north.shut_down();
  worlds.scheduler.run_for(10s);

  bool closed = false;
  const SimulatedNetwork::Endpoint earlier{"earlier", [] { return true; }, {}, [](auto&&...) {}};
  worlds.network
      .dial(earlier, south.leader().address(), SimulatedNetwork::Service::exchange,
            {[](const std::string&) { FAIL_CHECK("it is answered"); },
             [&](const Status&) { closed = true; }})
      ->send(late);
  south.await("the link is closed", [&] { return closed; });
  CHECK_FALSE(south.view_of("north").mismatched);
  north.start();
  require_letters({1, 2, 3, 4}, {1, 2, 3, 4});
}

TEST_CASE_METHOD(QuietWorlds, "abandoned messages fail once, and their hand-offs come back") {
  south.shut_down();
  north.post("south", 3);
  north.emit("Travel", {{"trader", "north-0"}, {"world", "south"}, {"returns", 0U}});
  north.emit("Pay", {{"trader", "north-1"}, {"world", "south"}, {"to", "south-0"}, {"gold", 7U}});
  worlds.scheduler.run_for(10s);
  CHECK(decide(north, Decision::abandon, "south") == "3");
  await_answers(north, "south");
  CHECK(north.letters_with("south").failed == Marks{3});

  // A world that turns up after all gets only what has been sent since.
  restart(south);
  north.post("south", 4);
  require_letters({1, 2, 4}, {1, 2, 4});
  const Census census(worlds);
  CHECK(census.by_name.at("north-0").world == &north);
  CHECK(census.gold == std::ssize(census.by_name) * 2 * SimulatedWorld::gold_at_start);
}

TEST_CASE_METHOD(QuietWorlds, "no decision is taken about a world that is well") {
  CHECK_THAT(decide(north, Decision::claim), Contains("not suspended"));
  CHECK_THAT(decide(north, Decision::forget, "south"), Contains("has not been found wiped"));
  CHECK_THAT(decide(north, Decision::abandon, "south"), Contains("no message waits"));
  south.leader().daemon()->call([](TestNode& node) { node.pause(); });
  north.post("south", 3);
  CHECK_THAT(decide(north, Decision::abandon, "south"), Contains("is connected"));
  south.resume();
  require_letters({1, 2, 3}, {1, 2, 3});
}

TEST_CASE_METHOD(QuietWorlds,
                 "a renamed world gets all the messages for its new name, and no more") {
  // The letter for east has a lower id than the last that south has taken.
  north.post("east", 3);
  deliver(north, "south", 4);
  rename(south, "east");
  north.post("south", 5);
  require_nothing_passes("east");
  CHECK_THAT(south.state().messaging().suspension(), Contains("name has changed"));

  decide(south, Decision::claim);
  deliver(north, "east", 6);
  require_nothing_passes();
  CHECK(south.letters_with("north").handled == Marks{1, 2, 4, 3, 6});
  CHECK(north.letters_with("east").accepted == Marks{3, 6});
  CHECK_THAT(north.view_of("south").error, Contains("has the world"));
}

TEST_CASE_METHOD(QuietWorlds, "a world that gets its name back before a claim repeats nothing") {
  deliver_without_answer(3);
  north.shut_down();
  worlds.scheduler.run_for(1s);
  rename(south, "east");
  restart(north);
  rename(south, "south");
  require_nothing_passes();
  decide(south, Decision::claim);
  require_letters({1, 2, 3}, {1, 2, 3});
}

TEST_CASE_METHOD(QuietWorlds, "a new name is not claimed while messages wait under the old") {
  deliver_without_answer(3);
  rename(north, "east");
  CHECK_THAT(decide(north, Decision::claim), Contains("under the name \"north\""));
  require_nothing_passes();
  CHECK(south.letters_with("east").handled.empty());
}

TEST_CASE_METHOD(QuietWorlds, "replies of more than a link can hold at once all arrive") {
  Marks marks{1, 2};
  south.shut_down();
  for (std::uint32_t i = 0; i < 80; ++i)
    north.post("south", marks.emplace_back(long_reply_mark + i));
  worlds.scheduler.run_for(2s);
  // A paused world uses no verdict, so all that the other sends would pile up.
  north.leader().daemon()->call([](TestNode& node) { node.pause(); });
  south.start();
  for (int i = 0; i < 800; ++i) {
    worlds.scheduler.run_for(10ms);
    REQUIRE_THAT(north.view_of("south").error, !Contains("too much at once"));
  }
  REQUIRE(south.letters_with("north").handled == marks);
  north.resume();
  require_letters(marks, marks);
}

TEST_CASE_METHOD(QuietWorlds, "a world that takes another's name is not taken for it") {
  west.leader().options.settings.worlds.others = {{"north", north.leader().address()}};
  north.leader().options.settings.worlds.others = {{"south", west.leader().address()}};
  south.shut_down();
  rename(west, "south");
  decide(west, Decision::claim);
  restart(north);
  north.post("south", 3);
  worlds.scheduler.run_for(15s);
  CHECK(north.view_of("south").mismatched);
  CHECK(north.view_of("south").waiting == 1);
  CHECK(west.letters_with("north").handled.empty());
}

}  // namespace
}  // namespace orrery::server
