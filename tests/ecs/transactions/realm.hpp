// The game that the tests of messages between worlds share, and a host for it.
#pragma once

#include <orrery/host/messages.hpp>
#include <orrery/worlds.hpp>

#include "town.hpp"

namespace orrery::test {

struct Kit {
  Entity owner{};
  TimerId timer{};
  std::map<Entity, int> scores{};
  std::map<TimerId, std::vector<Entity>> plans{};
  std::array<Entity, 2> hands{};
};
ORRERY_COMPONENT(Kit, owner, timer, scores, plans, hands);

struct Brand {
  std::string text;
};
ORRERY_SPARSE_COMPONENT(Brand, text);

struct HeldBy {};
ORRERY_CASCADING_RELATION(HeldBy);

struct Trusts {
  Entity witness{};
};
ORRERY_RELATION(Trusts, witness);

struct Enter {
  Entity guide{};
};
ORRERY_EVENT(Enter, guide);

struct Signed {
  int number = 0;
};
ORRERY_STRUCT(Signed, number);

struct Letter {
  using Reply = Signed;

  int number = 0;
  std::string text{};
};
ORRERY_EVENT(Letter, number, text);

inline WorldOptions named(std::string name, WorldOptions options = {}) {
  options.name = std::move(name);
  options.other_worlds = {"north", "south", "match-*"};
  return options;
}

/// A Town that takes Enter and Letter from other worlds. It refuses a negative Letter.
class Realm : public Town {
 public:
  explicit Realm(const std::string& name, const WorldOptions& options = {})
      : Town(named(name, options)) {
    app.define<Kit, Brand, HeldBy, Trusts, Purse>();
    Worlds(app).accept_hand_off<Enter>();
    Worlds(app).accept<Letter>();
    app.on<Enter>([this](Transaction& tx, const Enter& enter) {
      arrived = tx.sender();
      guide = enter.guide;
      if (on_enter) on_enter(tx);
    });
    app.on<Letter>([this](Transaction& tx, const Letter& letter) {
      if (letter.number < 0) tx.refuse("no thanks");
      letters.push_back(letter.number);
      origin = tx.origin();
      return Signed{letter.number + 100};
    });
    app.on<Answer<Letter>>([this](Transaction& tx, const Answer<Letter>& answer) {
      answers.push_back(answer);
      if (on_answer) on_answer(tx);
    });
  }

  void hand_off(Entity entity, const Enter& enter = {}) {
    REQUIRE(run([&](Transaction& tx) { tx.hand_off(entity, "south", enter); }) ==
            Outcome::accepted);
  }
  Outcome send(const Letter& letter, const std::string& to = "south") {
    return run([&](Transaction& tx) { tx.send(to, letter); });
  }
  /// Gives a message for the south a verdict, as if that world had.
  void answer(host::MessageId id, Outcome outcome = Outcome::cancelled) {
    REQUIRE(host::answer_message(app, "south", {id, outcome}) != host::Answered::nothing);
  }
  Entity named_one(const std::string& name) { return world.find<&Account::name>(name); }

  Script on_enter;
  Script on_answer;
  Entity arrived;
  Entity guide;
  std::string origin;
  Numbers letters;
  std::vector<Answer<Letter>> answers;
};

/// Has `to` handle all that waits for it, and gives `from` the verdicts, which it also returns.
inline std::vector<host::MessageVerdict> carry(Sim& from, Sim& to) {
  const host::EncodedMessages encoded = host::encode_messages(from.app, to.world.name());
  const auto deliveries = host::deliver_messages(to.app, from.world.name(), encoded);
  to.tick();
  std::vector<host::MessageVerdict> verdicts;
  for (std::size_t i = 0; i < deliveries.size(); ++i) {
    verdicts.push_back(
        host::encode_verdict(to.app, encoded.messages[i].id, verdict_of(deliveries[i].receipt)));
    host::answer_message(from.app, to.world.name(), verdicts.back());
  }
  return verdicts;
}

/// Carries the one message that waits, and returns the reason of its verdict.
inline std::string carry_one(Sim& from, Sim& to, Outcome expected = Outcome::accepted) {
  const std::vector<host::MessageVerdict> verdicts = carry(from, to);
  REQUIRE(verdicts.size() == 1);
  INFO(verdicts[0].reason);
  CHECK(verdicts[0].outcome == expected);
  return verdicts[0].reason;
}

}  // namespace orrery::test
