// A game of handlers and timers. Some of its inputs compete, some crash, and one acts at random.

#include <cstdint>
#include <cstdlib>
#include <map>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace village {

using namespace orrery;

// Players who compete for a name, a crop, an offer and a seat.

struct Account {
  std::string name;
};
ORRERY_COMPONENT(Account, name);

struct Purse {
  std::int32_t gold = 100;
  std::uint32_t items = 0;
};
ORRERY_COMPONENT(Purse, gold, items);

struct Online {};
ORRERY_COMPONENT(Online);

struct Crop {};
ORRERY_COMPONENT(Crop);

struct Offer {
  Entity seller;
  std::int32_t price = 0;
};
ORRERY_SPARSE_COMPONENT(Offer, seller, price);

struct Inn {
  std::uint32_t free_seats = 1;
};
ORRERY_RESOURCE(Inn, free_seats);

struct Register {
  std::string name;
};
ORRERY_INPUT(Register, name);

struct Reap {
  Entity crop;
};
ORRERY_INPUT(Reap, crop);

struct Accept {
  Entity offer;
};
ORRERY_INPUT(Accept, offer);

struct Sit {};
ORRERY_INPUT(Sit);

struct Login {};
ORRERY_INPUT(Login);

struct Logout {};
ORRERY_INPUT(Logout);

struct Pay {
  Entity to;
  std::int32_t gold = 0;
};
ORRERY_INPUT(Pay, to, gold);

struct Rate {
  std::map<std::string, std::uint8_t> marks;
};
ORRERY_INPUT(Rate, marks);

void pay(Transaction& tx, Entity to, std::int32_t gold) {
  tx.modify<Purse>(tx.sender(), [&](Purse& purse) { purse.gold -= gold; });
  tx.modify<Purse>(to, [&](Purse& purse) { purse.gold += gold; });
  if (tx.get<Purse>(tx.sender()).gold < 0) tx.refuse("not enough gold");
}

void give_item(Transaction& tx) {
  tx.modify<Purse>(tx.sender(), [](Purse& purse) { ++purse.items; });
}

void add_players(App& app) {
  app.unique_index<&Account::name>();
  app.on<Register>([](Transaction& tx, const Register& request) {
    if (tx.find<&Account::name>(request.name)) tx.refuse("that name is taken");
    tx.set(tx.sender(), Account{request.name});
  });
  app.on<Reap>([](Transaction& tx, const Reap& reap) {
    if (!tx.has<Crop>(reap.crop)) tx.refuse("there is no such crop");
    tx.despawn(reap.crop);
    give_item(tx);
  });
  app.on<Accept>([](Transaction& tx, const Accept& accept) {
    const std::optional<Offer> offer = tx.try_get<Offer>(accept.offer);
    if (!offer) tx.refuse("there is no such offer");
    tx.remove<Offer>(accept.offer);
    give_item(tx);
    pay(tx, offer->seller, offer->price);
  });
  app.on<Sit>([](Transaction& tx, const Sit&, Inn& inn) {
    if (inn.free_seats == 0) tx.refuse("the inn is full");
    --inn.free_seats;
  });
  app.on<Login>([](Transaction& tx, const Login&) { tx.set(tx.sender(), Online{}); });
  app.on<Logout>([](Transaction& tx, const Logout&) { tx.remove<Online>(tx.sender()); });
  app.on<Pay>([](Transaction& tx, const Pay& order) { pay(tx, order.to, order.gold); });
}

// Timers and crashes. The word "blight" crashes whatever handles it.

/// A test renames `bushels` in the compiled file, so nothing else may have that name.
struct Ripen {
  std::string plant;
  std::uint32_t bushels = 1;
};
ORRERY_EVENT(Ripen, plant, bushels);

/// It has a system, and no handler.
struct Toll {
  std::string bell;
};
ORRERY_EVENT(Toll, bell);

/// Has a line for each delivery: the tick, the word and the amount.
struct Diary {
  std::vector<std::string> lines;
};
ORRERY_RESOURCE(Diary, lines);

struct Plant {
  std::string plant;
  double seconds = 1;
  bool repeats = false;
};
ORRERY_INPUT(Plant, plant, seconds, repeats);

struct Ring {
  std::string bell;
  double seconds = 1;
};
ORRERY_INPUT(Ring, bell, seconds);

struct Say {
  std::string word;
};
ORRERY_INPUT(Say, word);

/// Sets off a Gossip, which has no sender.
struct Tell {
  std::string word;
  bool plants = false;
};
ORRERY_INPUT(Tell, word, plants);

/// Its handler notes the word, or else passes it on to a timer that has no owner.
struct Gossip {
  std::string word;
  bool plants = false;
};
ORRERY_EVENT(Gossip, word, plants);

struct Shout {
  std::string word;
};
ORRERY_INPUT(Shout, word);

/// A repeating timer delivers it, to a system that runs in every fifth tick.
struct Echo {
  std::string word;
};
ORRERY_EVENT(Echo, word);

void note(Diary& diary, const Tick& tick, const std::string& word, std::uint32_t amount) {
  diary.lines.push_back(std::to_string(tick.number) + ' ' + word + ' ' + std::to_string(amount));
  if (word == "blight") std::abort();
}

void add_timers(App& app) {
  app.on<Plant>([](Transaction& tx, const Plant& order) {
    const TimerDelay delay(order.seconds);
    const Ripen ripen{order.plant, 5};
    order.repeats ? tx.every(delay, ripen, tx.sender()) : tx.after(delay, ripen, tx.sender());
  });
  app.on<Ripen>([](Transaction&, const Ripen& ripen, Diary& diary, const Tick& tick) {
    note(diary, tick, ripen.plant, ripen.bushels);
  });
  app.on<Ring>([](Transaction& tx, const Ring& ring) {
    tx.after(TimerDelay(ring.seconds), Toll{ring.bell}, tx.sender());
  });
  app.system("listen").run([](Events<const Toll> tolls, Diary& diary, const Tick& tick) {
    for (const Toll& toll : tolls) note(diary, tick, toll.bell, 1);
  });
  app.on<Say>([](Transaction&, const Say& say, Diary& diary, const Tick& tick) {
    note(diary, tick, say.word, 1);
  });
}

void add_follow_ups(App& app) {
  app.on<Tell>([](Transaction& tx, const Tell& tell) { tx.emit(Gossip{tell.word, tell.plants}); });
  app.on<Gossip>([](Transaction& tx, const Gossip& gossip, Diary& diary, const Tick& tick) {
    if (tx.sender()) tx.refuse("gossip has no sender");
    if (!gossip.plants) return note(diary, tick, gossip.word, 1);
    tx.after(TimerDelay(0.1), Ripen{gossip.word});
  });
  app.on<Shout>([](Transaction& tx, const Shout& shout) {
    tx.every(TimerDelay(0.2), Echo{shout.word}, tx.sender());
  });
  app.system("hark").after("listen").every_ticks(5).run(
      [](Events<const Echo> echoes, Diary& diary, const Tick& tick) {
        for (const Echo& echo : echoes) note(diary, tick, echo.word, 1);
      });
}

// A transaction of random changes, which may refuse or throw after any of them.

struct ChildOf {};
ORRERY_CASCADING_RELATION(ChildOf);

struct Likes {
  std::uint32_t amount = 0;
};
ORRERY_RELATION(Likes, amount);

struct Bag {
  std::vector<std::uint32_t> things;
};
ORRERY_COMPONENT(Bag, things);

struct Rumour {
  std::uint32_t number = 0;
};
ORRERY_EVENT(Rumour, number);

struct Gamble {
  std::uint32_t seed = 0;
};
ORRERY_INPUT(Gamble, seed);

void change_at_random(Transaction& tx, Random& random) {
  const std::vector<Entity> all = tx.select({});
  const auto any = [&] { return all[random.below(static_cast<std::uint32_t>(all.size()))]; };
  const std::uint32_t number = random.below(1000);
  const auto amount = static_cast<std::int32_t>(number);
  if (all.size() < 8) return static_cast<void>(tx.spawn(Purse{amount}));
  const Entity one = any();
  const Entity other = any();
  switch (random.below(15)) {
    case 0:
      return tx.relate<ChildOf>(tx.spawn(Purse{amount}, Bag{{number}}), one);
    case 1:
      return tx.relate(one, tx.spawn(Offer{one, amount}), Likes{number});
    case 2:
      return static_cast<void>(tx.despawn(one));
    case 3:
      return tx.set(one, Online{}, Purse{amount});
    case 4:
      return tx.remove<Online>(one);
    case 5:
      return tx.set(one, Offer{other, amount});
    case 6:
      return tx.remove<Offer>(one);
    case 7:
      return tx.relate(one, other, Likes{number});
    case 8:
      return tx.remove<Likes>(one);
    case 9:
      // It throws for an entity that has no Purse.
      return tx.modify<Purse>(one, [](Purse& purse) { ++purse.items; });
    case 10:
      return tx.set(one, Bag{std::vector<std::uint32_t>(number % 40, number)});
    case 11:
      // It throws for a name that is taken.
      return tx.set(one, Account{std::to_string(number % 8)});
    case 12:
      tx.resource<Inn>().free_seats = number;
      return;
    case 13:
      return tx.emit(Rumour{number});
    default:
      tx.after(TimerDelay(number / 10'000.0), Ripen{"weed", number}, one);
  }
}

void gamble(Transaction& tx, const Gamble& bet) {
  Random random(bet.seed);
  for (std::uint32_t left = 1 + random.below(8); left > 0; --left) {
    change_at_random(tx, random);
    if (random.chance(0.06F)) tx.refuse("no luck");
    if (random.chance(0.04F)) throw std::runtime_error("worse luck");
  }
}

void build(App& app) {
  app.define<Purse, Online, Crop, Offer, ChildOf, Likes, Bag, Rumour, Rate>();
  add_players(app);
  add_timers(app);
  add_follow_ups(app);
  app.on<Gamble>(gamble);
}

}  // namespace village

ORRERY_PLUGIN("village", village::build);
