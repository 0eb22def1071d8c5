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

}  // namespace orrery::e2e
