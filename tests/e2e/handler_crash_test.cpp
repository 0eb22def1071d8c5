#include "village_fixture.hpp"

namespace orrery::e2e {
namespace {

constexpr const char* suspended_verdict =
    "FAILED: the sender is suspended, as its inputs keep crashing the game";

}  // namespace

TEST_CASE_METHOD(VillageFixture,
                 "a sender who floods a handler with poison is suspended, and the others play on") {
  Lines flood(6, say(ann, "blight"));
  flood.insert(flood.begin() + 1, say(bob, "hello"));
  flood.push_back(input(ann, "Login"));
  CHECK_THAT(play_to_crash(flood, "flood"),
             Contains(substitute(R"(the handler \"Say\" of the plugin \"village\" crashed )"
                                 "(SIGABRT) in tick 1, on an input Say from entity $0",
                                 ann)));
  CHECK_THAT(daemon->status().sender_crashes(0), Is("{sender: '$0', crashes: 1}", ann));
  step_to_crash();
  await_text(daemon->process(), "is suspended");
  daemon->step();
  const Lines verdicts = play(flood, "flood");
  CHECK_THAT(verdicts.at(0), StartsWith("FAILED") && Contains("crashed (SIGABRT)"));
  CHECK(verdicts.at(1) == "ACCEPTED");
  CHECK(verdicts.at(2) == verdicts.at(0));
  CHECK(Lines(verdicts.begin() + 3, verdicts.end()) == Lines(5, suspended_verdict));
  CHECK(diary() == Lines{"1 hello 1"});

  // A snapshot keeps the counts.
  start();
  await_text(daemon->process(), "is suspended");
  CHECK_THAT(daemon->status().input_crashes(0), Is("{type: 'Say', crashes: 1}"));
  CHECK(daemon->metrics().at("orrery_senders_suspended") == 1);
  CHECK_THAT(Ctl(*daemon)("status"), Contains(substitute("allow --sender $0", ann)));
  CHECK(play({say(ann, "sorry"), say(bob, "fine")}) == Lines{suspended_verdict, "ACCEPTED"});

  SECTION("until an operator allows it") {
    CHECK_THAT(Ctl(*daemon).failure("allow"), StartsWith("2 "));
    CHECK_THAT(daemon->failure_status<AllowInputRequest>("{type: 'Say', sender: '$0'}", ann),
               Contains("either a type or a sender"));
    Ctl{*daemon}("allow --sender $0", ann);
  }
  SECTION("until a reload") { daemon->call<ReloadPluginRequest>("{name: 'village'}"); }
  CHECK(daemon->metrics().at("orrery_senders_suspended") == 0);
  kill_and_start();
  CHECK(play({say(ann, "thanks")}) == Lines{"ACCEPTED"});
  CHECK_THAT(daemon->log(), !Contains("is suspended"));
}

TEST_CASE_METHOD(VillageFixture,
                 "a crash is blamed on the right input, behind those of a suspended sender") {
  play_to_crash({say(ann, "blight"), say(ann, "blight")}, "first");
  step_to_crash();
  daemon->step();

  const Lines mixed{say(ann, "one"), say(ann, "two"), say(bob, "blight"), say(0, "three")};
  play_to_crash(mixed, "mixed");
  daemon->step();
  const Lines verdicts = play(mixed, "mixed");
  CHECK_THAT(verdicts.at(2), Contains(substitute("on an input Say from entity $0", bob)));
  CHECK(verdicts == Lines{suspended_verdict, suspended_verdict, verdicts.at(2), "ACCEPTED"});
  CHECK_THAT(daemon->status().input_crashes(0), Is("{type: 'Say', crashes: 2}"));
}

TEST_CASE_METHOD(VillageFixture,
                 "a timer that crashes is cancelled, and a suspended owner's like it wait") {
  play({plant(ann, "blight", 0.1, true), plant(ann, "blight", 0.1), plant(ann, "blight", 0.1),
        plant(ann, "rye", 0.1), plant(bob, "oat", 0.1),
        input(ann, "Ring", "bell: 'noon', seconds: 0.1")});
  CHECK_THAT(step_to_crash(),
             Contains(substitute("in tick 2, on timer 1 (Ripen) of entity $0", ann)) &&
                 Contains(R"(Ripen{plant: \"blight\", bushels: 5})"));
  CHECK_THAT(step_to_crash(), Contains("on timer 2 (Ripen)"));
  daemon->step(25);
  CHECK(diary() == Lines{"2 oat 5", "2 noon 1"});
  CHECK(daemon->status().timers() == 2);
  CHECK(daemon->metrics().at(R"(orrery_input_crashes{type="Ripen"})") == 1);

  Ctl{*daemon}("cancel 3");
  Ctl{*daemon}("allow --sender $0", ann);
  kill_and_start();
  daemon->step(10);
  CHECK(diary() == Lines{"2 oat 5", "2 noon 1", "32 rye 5"});
}

TEST_CASE_METHOD(VillageFixture,
                 "an event that crashes for three senders is refused, and its timers wait") {
  const auto ring = [](std::uint64_t sender, const std::string& bell) {
    return input(sender, "Ring", "bell: '$0', seconds: 0.1", bell);
  };
  play({ring(ann, "blight"), ring(bob, "blight"), ring(0, "blight"), ring(bob, "noon")});
  CHECK_THAT(step_to_crash(), Contains(R"(the system \"listen\")") && Contains("timer 1 (Toll)"));
  step_to_crash();
  step_to_crash();
  daemon->step(3);
  CHECK(diary().empty());
  CHECK_THAT(daemon->status().input_crashes(0), Is("{type: 'Toll', crashes: 3, refused: true}"));
  CHECK(daemon->metrics().at(R"(orrery_input_refused{type="Toll"})") == 1);
  CHECK(daemon->metrics().at("orrery_senders_suspended") == 0);

  Ctl{*daemon}("allow Toll");
  daemon->step();
  CHECK(diary() == Lines{"5 noon 1"});
  CHECK(daemon->metrics().at(R"(orrery_input_refused{type="Toll"})") == 0);
}

TEST_CASE_METHOD(VillageFixture,
                 "a crash is blamed on the right input, though the next start ends a suspension") {
  play_to_crash({say(ann, "blight"), say(ann, "blight")}, "first");
  step_to_crash();
  daemon->step();

  const Lines mixed{say(ann, "one"), say(bob, "blight")};
  CHECK_THAT(status_of([&] { play(mixed, "mixed"); }), StartsWith("UNAVAILABLE"));
  CHECK(daemon->process().wait(test_timeout) == 128 + SIGABRT);
  daemon->kill();
  start("30");
  daemon->step();
  const Lines verdicts = play(mixed, "mixed");
  CHECK(verdicts.at(0) == "ACCEPTED");
  CHECK_THAT(verdicts.at(1), Contains(substitute("on an input Say from entity $0", bob)));
}

TEST_CASE_METHOD(VillageFixture,
                 "the events and timers that follow from an input count against its sender") {
  const bool plants = GENERATE(false, true);
  const auto tell = [&](std::uint64_t sender, const std::string& word) {
    return input(sender, "Tell", "word: '$0', plants: $1", word, plants ? "true" : "false");
  };
  play({tell(ann, "blight"), tell(ann, "blight"), tell(ann, "blight"), tell(bob, "news")});
  if (plants) daemon->step();
  // The causes must come back from a snapshot.
  start();
  CHECK_THAT(step_to_crash(), Contains(substitute("entity $0", ann)));
  step_to_crash();
  daemon->step();
  CHECK(diary() == Lines{plants ? "3 news 1" : "2 news 1"});
  CHECK_THAT(daemon->status().input_crashes(0),
             Is("{type: '$0', crashes: 1}", plants ? "Ripen" : "Gossip"));
  CHECK(daemon->metrics().at("orrery_senders_suspended") == 1);

  // A cause owns nothing.
  daemon->call<DespawnRequest>("{entities: ['$0']}", ann);
  CHECK(daemon->status().timers() == (plants ? 1 : 0));
}

TEST_CASE_METHOD(VillageFixture, "a timer is blamed for a crash of a reader that is behind") {
  daemon->step();
  play({input(ann, "Shout", "word: 'blight'"), input(bob, "Shout", "word: 'hey'")});
  daemon->step(2);
  // The snapshot holds both timers' events, which the reader has yet to get.
  start();
  CHECK_THAT(step_to_crash(2), Contains(substitute("on timer 1 (Echo) of entity $0", ann)));
  daemon->step();
  CHECK(diary() == Lines{"5 hey 1"});
  CHECK(daemon->status().timers() == 1);
}

TEST_CASE_METHOD(VillageFixture, "a suspended owner's timer is not put off while it is held") {
  play(Lines(3, plant(ann, "blight", 0.1)));
  step_to_crash();
  step_to_crash();
  const auto due = [&] { return daemon->call<ListTimersRequest>().timers(0).due_tick(); };
  Ctl{*daemon}("disable Ripen");
  daemon->step(2);
  CHECK(due() == 2);
  Ctl{*daemon}("enable Ripen");
  daemon->step();
  CHECK(due() == 14);
}

}  // namespace orrery::e2e
