#include <orrery/host/inputs.hpp>
#include <orrery/host/timers.hpp>

#include "realm.hpp"

namespace orrery::test {
namespace later_version {

struct Countersigned {
  int number = 0;
  bool sealed = true;
};
ORRERY_STRUCT(Countersigned, number, sealed);

/// It was named Letter, and had a text.
struct Parcel {
  using Reply = Countersigned;

  std::int64_t weight = 0;
  int stamps = 2;
};
ORRERY_EVENT(Parcel, weight, stamps);

class Realm : public Sim {
 public:
  explicit Realm(const std::string& name) : Sim(1, named(name)) {
    app.rename("Letter", "Parcel");
    app.rename("Parcel.number", "Parcel.weight");
    app.discard("Parcel.text");
    Worlds(app).accept<Parcel>();
    app.on<Parcel>([](Transaction& /*tx*/, const Parcel& parcel) {
      return Countersigned{static_cast<int>(parcel.weight) * parcel.stamps};
    });
    app.on<Answer<Parcel>>([this](Transaction& /*tx*/, const Answer<Parcel>& answer) {
      weights.push_back(static_cast<int>(answer.message.weight));
    });
  }

  Numbers weights;
};

}  // namespace later_version

TEST_CASE("an answer has the message, the verdict, the reply and the first sender") {
  Realm north("north");
  Realm south("south");
  const Entity ann = north.open("ann");
  north.on_bell = [](Transaction& tx) {
    tx.send("south", Letter{1, "hello"});
    tx.send("south", Letter{-1});
  };
  north.world.emit(Bell{}, ann);
  north.tick();
  north.world.despawn(ann);
  north.on_answer = [&](Transaction& tx) { CHECK(tx.sender() == ann); };
  carry(north, south);
  north.tick(700);

  CHECK(south.origin == "north");
  REQUIRE(north.answers.size() == 2);
  CHECK(north.answers[0].accepted());
  CHECK(north.answers[0].world == "south");
  CHECK(north.answers[0].message.text == "hello");
  CHECK(north.answers[0].reply.value_or(Signed{}).number == 101);
  CHECK(north.answers[1].outcome == Outcome::cancelled);
  CHECK(north.answers[1].reason == "no thanks");
  CHECK(!north.answers[1].reply);
}

TEST_CASE("a repeated verdict, or one of no known outcome, changes nothing") {
  Realm north("north");
  north.send({1});
  CHECK(host::answer_message(north.app, "south", {1, Outcome{}}) == host::Answered::nothing);
  CHECK(host::answer_message(north.app, "match-1", {1}) == host::Answered::nothing);
  CHECK(host::answered_through(north.app, "south") == 0);
  north.answer(1);
  CHECK(host::answer_message(north.app, "south", {1}) == host::Answered::nothing);
  CHECK(host::answered_through(north.app, "south") == 1);
  north.tick();
  CHECK(north.answers.size() == 1);
}

TEST_CASE("an answer waits for a disabled handler, and comes again until that commits") {
  Realm north("north");
  north.send({1});
  north.app.set_enabled("AnswerToLetter", false);
  north.answer(1);
  north.tick(5);
  CHECK(north.answers.empty());
  north.app.set_enabled("AnswerToLetter", true);
  north.on_answer = [&](Transaction& tx) {
    if (north.answers.size() == 1) throw std::runtime_error("a bug");
    if (north.answers.size() == 2) tx.refuse("not yet");
  };
  north.tick(600);
  CHECK(north.answers.size() == 1);
  north.tick(601);
  CHECK(north.answers.size() == 3);
  CHECK(host::list_timers(north.world, {}).matched == 0);
  CHECK(north.take_faults().size() == 1);
}

TEST_CASE("an answer that is blamed for a crash comes again") {
  Realm north("north");
  north.send({1});
  north.answer(1);
  host::InputId crashed_on;
  north.on_answer = [&](Transaction& tx) {
    if (north.answers.size() != 1) return;
    crashed_on = host::current_game_code().value().input.value();
    tx.refuse("the process would end here");
  };
  north.tick();
  REQUIRE(host::has_input(north.app, crashed_on));
  host::fail_input(north.app, crashed_on, "it crashed");
  north.tick(600);
  CHECK(north.answers.size() == 2);
}

TEST_CASE("a send that cannot leave refuses its transaction, and says why") {
  const auto refusal = [](Town&& town, const std::string& to, std::size_t bytes = 0) {
    const Receipt receipt =
        town.queue([&](Transaction& tx) { tx.send(to, Letter{1, std::string(bytes, 'x')}); });
    town.tick();
    CHECK(verdict_of(receipt).outcome == Outcome::cancelled);
    return verdict_of(receipt).reason;
  };
  CHECK_THAT(refusal(Town(), "south"), Contains("has no name"));
  CHECK_THAT(refusal(Realm("north"), "north"), Contains("is this world"));
  CHECK_THAT(refusal(Realm("north"), "suoth"), Contains("did you mean"));
  CHECK_THAT(refusal(Realm("north"), "match-A"), Contains("no world named"));
  CHECK_THAT(refusal(Realm("north"), "south", 4 << 20), Contains("a message may take"));
  CHECK_THAT(refusal(Realm("north", {.max_timers = 0}), "south"), Contains("max_timers"));
  CHECK_THAT(refusal(Realm("north", {.max_outbox_bytes = 8000}), "south", 1000),
             Contains("the outbox has room for 1000"));
}

TEST_CASE("worlds that are down leave room in the outbox, and verdicts give it back") {
  constexpr std::size_t limit = 64 << 10;
  Realm north("north", {.max_outbox_bytes = limit});
  for (int match = 0; match < 10; ++match) {
    while (north.send({}, "match-" + std::to_string(match)) == Outcome::accepted) {
    }
  }
  std::size_t total = 0;
  for (const host::OutboxInfo& info : host::list_outboxes(north.app)) {
    CHECK(info.bytes <= limit / 8);
    total += info.bytes;
  }
  CHECK(total > limit / 2);
  CHECK(total < limit);
  Realm south("south");
  for (int round = 0; round < 3; ++round) {
    while (north.send({}) == Outcome::accepted) {
    }
    CHECK(carry(north, south).size() > 10);
  }
}

TEST_CASE("a world takes only what it accepts and handles, and says why not") {
  Realm north("north");
  Realm south("south");
  const Entity ann = north.open("ann");
  north.run([](Transaction& tx) { tx.send("south", Bell{}); });
  CHECK_THAT(carry_one(north, south, Outcome::invalid), Contains("Bell is not accepted"));
  north.run([](Transaction& tx) { tx.send("south", Enter{}); });
  CHECK_THAT(carry_one(north, south, Outcome::invalid), Contains("only with an entity"));
  north.run([&](Transaction& tx) { tx.hand_off(ann, "south", Letter{}); });
  CHECK_THAT(carry_one(north, south, Outcome::invalid), Contains("only without an entity"));

  south.app.set_enabled("Enter", false);
  north.hand_off(ann);
  CHECK_THAT(carry_one(north, south, Outcome::unread), Contains("disabled"));

  Sim bare(1, named("south"));
  north.send({});
  CHECK_THAT(carry_one(north, bare, Outcome::invalid), Contains("no type named \"Letter\""));
  Worlds(bare.app).accept<Letter>();
  bare.app.system("reader").run([](Events<Letter> letters) { CHECK(letters.empty()); });
  north.send({});
  CHECK_THAT(carry_one(north, bare, Outcome::unread), Contains("no handler for Letter"));
  CHECK(north.world.alive(ann));
  CHECK(south.world.size() == 0);
}

TEST_CASE("another build reads a message by its renames, and a reply may have extra fields") {
  Realm north("north");
  later_version::Realm south("south");
  north.send({21, "discarded"});
  carry_one(north, south);
  north.tick();
  CHECK(north.answers.at(0).reply.value_or(Signed{}).number == 42);

  north.send({});
  const Value retyped(south.world.define({"Other", Kind::event, {{"number", std::string()}}}));
  host::answer_message(north.app, "south",
                       host::encode_verdict(south.app, 2, {Outcome::accepted, {}, retyped}));
  north.tick();
  CHECK(north.answers.at(1).accepted());
  CHECK(!north.answers.at(1).reply);
  CHECK_THAT(north.answers.at(1).reason, Contains("the reply does not fit"));
}

TEST_CASE("the renames and discards of a message apply in the outbox, and to its answers") {
  Realm north("north");
  north.send({1, "a"});
  north.send({2, "b"});
  north.answer(1);
  later_version::Realm updated("north");
  save_and_restore(north, updated);
  host::answer_message(updated.app, "south", {2});
  updated.tick();
  CHECK(updated.weights == Numbers{1, 2});
}

TEST_CASE("a checksum of the world covers the messages that wait in it") {
  const auto checksum_after = [](int gold) {
    Realm north("north");
    Realm south("south");
    north.hand_off(north.open("ann", gold));
    std::ignore =
        host::deliver_messages(south.app, "north", host::encode_messages(north.app, "south"));
    return std::pair(host::checksum_of_world(north.app), host::checksum_of_world(south.app));
  };
  CHECK(checksum_after(1) == checksum_after(1));
  CHECK(checksum_after(1).first != checksum_after(2).first);
  CHECK(checksum_after(1).second != checksum_after(2).second);
}

TEST_CASE("100,000 messages wait, are restored, and are handled in order") {
  Numbers numbers(100'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  Realm north("north");
  north.run([&](Transaction& tx) {
    for (const int number : numbers) tx.send("south", Letter{number});
  });
  Realm restored("north");
  save_and_restore(north, restored);
  const auto window = host::encode_messages(restored.app, "south", {.after = 7, .window = 9});
  REQUIRE(window.messages.size() == 2);
  CHECK(window.messages[0].id == 8);
  CHECK(host::encode_messages(restored.app, "south", {.bytes = 1}).messages.size() == 1);

  Realm south("south");
  carry(restored, south);
  restored.tick();
  CHECK((south.letters == numbers));
  CHECK(restored.answers.size() == numbers.size());
  CHECK(host::list_outboxes(restored.app).empty());
}

}  // namespace orrery::test
