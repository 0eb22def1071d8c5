// Sends letters and couriers to other worlds, and notes what comes of them. Version 2 has a field
// and two types that version 1 lacks.

#include <cstdlib>
#include <string>
#include <vector>

#include <orrery/orrery.hpp>
#include <orrery/worlds.hpp>

namespace couriers {

using namespace orrery;

struct Signature {
  std::string text;
};
ORRERY_STRUCT(Signature, text);

struct Letter {
  using Reply = Signature;
  std::string text;
#if COURIERS_VERSION == 2
  std::string seal = "none";
#endif
};

#if COURIERS_VERSION == 2
ORRERY_EVENT(Letter, text, seal);

struct Horse {
  std::string name;
};
ORRERY_COMPONENT(Horse, name);

struct Rumour {
  std::string text;
};
ORRERY_EVENT(Rumour, text);
#else
ORRERY_EVENT(Letter, text);
#endif

/// No world accepts it.
struct Order {
  std::string text;
};
ORRERY_EVENT(Order, text);

struct Satchel {
  std::string text;
};
ORRERY_COMPONENT(Satchel, text);

/// Hands off the sender.
struct Ride {
  std::string text;
};
ORRERY_EVENT(Ride, text);

/// Sends a message of the type `kind`.
struct Post {
  std::string world;
  std::string kind;
  std::string text;
};
ORRERY_INPUT(Post, world, kind, text);

struct Notes {
  std::vector<std::string> received;
  std::vector<std::string> answers;
};
ORRERY_RESOURCE(Notes, received, answers);

void post(Transaction& tx, const Post& input) {
  if (input.kind == "Letter") tx.send(input.world, Letter{input.text});
  if (input.kind == "Order") tx.send(input.world, Order{input.text});
  if (input.kind == "Ride") tx.hand_off(tx.sender(), input.world, Ride{input.text});
#if COURIERS_VERSION == 2
  if (input.kind == "Rumour") tx.send(input.world, Rumour{input.text});
#endif
}

void receive(Transaction& tx, const std::string& text, Notes& notes) {
  if (text == "poison") std::abort();
  notes.received.push_back(text + " from " + std::string(tx.origin()));
}

template <class E>
void note_answer(Transaction& /*tx*/, const Answer<E>& answer, Notes& notes) {
  constexpr const char* outcomes[] = {"", "accepted", "cancelled", "failed", "unread", "invalid"};
  std::string detail = answer.reason;
  if constexpr (requires { answer.reply; }) detail += answer.reply.value_or(Signature()).text;
  notes.answers.push_back(answer.message.text + ' ' + outcomes[static_cast<int>(answer.outcome)] +
                          ": " + detail);
}

void build(App& app) {
  app.define<Satchel>();
  Worlds(app).accept<Letter>();
  Worlds(app).accept_hand_off<Ride>();
  app.on<Post>(post);
  app.on<Letter>([](Transaction& tx, const Letter& letter, Notes& notes) {
    receive(tx, letter.text, notes);
    return Signature{"signed by " + tx.name()};
  });
  app.on<Ride>(
      [](Transaction& tx, const Ride& ride, Notes& notes) { receive(tx, ride.text, notes); });
  app.on<Answer<Letter>>(note_answer<Letter>);
  app.on<Answer<Order>>(note_answer<Order>);
  app.on<Answer<Ride>>(note_answer<Ride>);
#if COURIERS_VERSION == 2
  app.define<Horse>();
  app.on<Answer<Rumour>>(note_answer<Rumour>);
#endif
}

}  // namespace couriers

ORRERY_PLUGIN("couriers", couriers::build);
