#include <orrery/host/indexes.hpp>
#include <orrery/host/timers.hpp>
#include <random>

#include "realm.hpp"

namespace orrery::test {
namespace {

/// Ann has a bag with a gem in it, and something of every kind that travels. Bob stays.
struct Party {
  explicit Party(Realm& realm)
      : bob(realm.open("bob")),
        ann(realm.open("ann", 7)),
        bag(realm.world.spawn(Brand{"bag"})),
        gem(realm.world.spawn()),
        bobs_timer(realm.world.after(1h, Bell{0}, bob)),
        once(realm.world.after(2s, Enter{gem}, ann)),
        repeating(realm.world.every(1s, Bell{2}, gem)) {
    World& world = realm.world;
    world.relate<HeldBy>(bag, ann);
    world.relate<HeldBy>(gem, bag);
    world.relate(ann, gem, Trusts{bag});
    world.relate(ann, bob, Trusts{bob});
    world.relate(ann, bag, Trusts{bob});
    world.relate(bob, gem, Trusts{ann});
    world.set(ann, Kit{.owner = bob,
                       .timer = repeating,
                       .scores = {{ann, 1}, {bob, 2}, {bag, 3}, {gem, 4}},
                       .plans = {{bobs_timer, {ann}}, {once, {bob, gem}}},
                       .hands = {bag, bob}});
  }

  Entity bob, ann, bag, gem;
  TimerId bobs_timer, once, repeating;
};

/// Hands off an entity whose component Card has other fields in the south, and returns the reason.
std::string hand_off_card(const std::vector<Field>& given, const std::vector<Field>& taken,
                          const std::function<void(App&)>& hints, const Scalar& expected = {}) {
  Realm north("north");
  Realm south("south");
  const Patch card(north.world.define({"Card", Kind::component, given}));
  if (!taken.empty()) south.world.define({"Card", Kind::sparse_component, taken});
  if (hints) hints(south.app);
  const Entity ann = north.world.spawn_many(1, {&card, 1})[0];
  north.hand_off(ann);
  const host::MessageVerdict verdict = carry(north, south).at(0);
  CHECK(verdict.outcome == (verdict.reason.empty() ? Outcome::accepted : Outcome::invalid));
  CHECK(north.world.alive(ann) != south.world.alive(south.arrived));
  if (south.arrived && !taken.empty()) {
    CHECK((south.world.get(south.arrived, south.world.type("Card")).get(0) == expected));
  }
  return verdict.reason;
}

}  // namespace

TEST_CASE("a hand-off arrives whole, with new handles at any depth and null for the rest") {
  Realm north("north");
  Realm south("south");
  // Freed slots are reused from the last, so the new handles sort in another order than the old.
  south.world.despawn_many(south.spawn_numbered(9));
  south.world.after(1h, Bell{});
  const Party old(north);
  north.tick(29);
  north.hand_off(old.ann, {old.bag});
  north.tick(500);
  carry_one(north, south);
  CHECK(north.world.size() == 1);
  CHECK(north.bells.empty());

  const World& world = south.world;
  const Entity ann = south.named_one("ann");
  const Entity bag = world.sources<HeldBy>(ann).at(0);
  const Entity gem = world.sources<HeldBy>(bag).at(0);
  CHECK(Entities{south.arrived, south.guide} == Entities{ann, bag});
  CHECK(host::arrivals(south.app).begin()->second.at(old.gem) == gem);
  CHECK(world.get<Brand>(bag).text == "bag");
  CHECK(world.targets<Trusts>(ann) == Entities{gem, bag});
  CHECK(world.relation<Trusts>(ann, gem).value_or(Trusts{}).witness == bag);
  CHECK(!world.relation<Trusts>(ann, bag).value_or(Trusts{ann}).witness);

  const host::TimerInfo once = host::list_timers(world, {.owner = ann}).timers.at(0);
  CHECK(once.event.as<Enter>().guide == gem);
  CHECK(world.remaining(once.id) == 1.5s);
  const Kit kit = world.get<Kit>(ann);
  CHECK(!kit.owner);
  CHECK(world.remaining(kit.timer) == 0.5s);
  CHECK((kit.scores == std::map<Entity, int>{{ann, 1}, {bag, 3}, {gem, 4}}));
  CHECK((kit.plans == std::map<TimerId, Entities>{{once.id, {Entity{}, gem}}}));
  CHECK((kit.hands == std::array{bag, Entity{}}));
  south.tick(90);
  CHECK(south.bells == Lines{"2@31", "2@91"});
}

TEST_CASE("a hand-off that is not accepted leaves no trace there, and comes back as it was") {
  Realm north("north");
  Realm south("south");
  const Party party(north);
  const std::uint64_t empty = south.world.hash();
  south.on_enter = [](Transaction& tx) { tx.refuse("full"); };
  north.hand_off(party.ann);
  Realm stayed("north");
  std::ignore = Party(stayed);
  stayed.run([](Transaction& /*tx*/) {});

  Realm restored("north");
  save_and_restore(north, restored);
  std::vector<std::uint64_t> checksums;
  for (Realm* realm : {&north, &restored}) {
    const auto refuse = [&] { CHECK(carry_one(*realm, south, Outcome::cancelled) == "full"); };
    checksums.push_back(host::checksum_of_changes(realm->app, refuse).total);
    CHECK(realm->world.hash() == stayed.world.hash());
    CHECK(realm->world.targets<Trusts>(party.ann) == Entities{party.gem, party.bob, party.bag});
  }
  CHECK(checksums[0] == checksums[1]);
  CHECK(south.world.hash() == empty);
  CHECK(south.world.spawn() == Entity(0, 1));
  CHECK(south.world.after(1s, Bell{}) == TimerId{1});
}

TEST_CASE("a transaction that is undone hands off nothing, and uses up no id") {
  Realm north("north");
  Realm twin("north");
  const Party party(north);
  std::ignore = Party(twin);
  twin.tick();
  north.run([&](Transaction& tx) {
    tx.hand_off(party.ann, "south", Enter{});
    tx.hand_off(tx.spawn(Account{"cy"}, Brand{}), "south", Enter{});
    tx.refuse("no");
  });
  CHECK(north.world.hash() == twin.world.hash());
  CHECK(host::list_outboxes(north.app).empty());
  CHECK(host::departures(north.app).empty());
  CHECK(north.open("cy") == twin.open("cy"));
  north.hand_off(party.ann);
  CHECK(host::departures(north.app).at(1) == Entities{party.ann, party.bag, party.gem});
}

TEST_CASE("a hand-off of a dead entity, or inside a loop, fails") {
  Realm north("north");
  const Entity ann = north.open("ann");
  north.run([&](Transaction& tx) {
    tx.query().each([&](Entity entity) {
      CHECK_REFUSED(failed_precondition, "loop", tx.hand_off(entity, "south", Enter{}));
    });
    tx.hand_off(ann, "south", Enter{});
    CHECK_REFUSED(not_found, "alive", tx.hand_off(ann, "south", Enter{}));
  });
  CHECK(north.world.unanswered("south") == 1);
}

TEST_CASE("an entity can be handed on by the handler that it arrives in") {
  Realm north("north");
  Realm south("south");
  south.on_enter = [](Transaction& tx) { tx.hand_off(tx.sender(), "north", Enter{}); };
  north.hand_off(Party(north).ann);
  carry_one(north, south);
  CHECK(south.world.in_transit(south.arrived));
  carry_one(south, north);
  CHECK(south.world.size() == 0);
  CHECK(north.world.size() == 4);
  CHECK(north.world.remaining(north.world.get<Kit>(north.arrived).timer).has_value());
}

TEST_CASE("a relation between two entities in transit comes back with the later one") {
  Realm north("north");
  const Entity ann = north.open("ann");
  const Entity bob = north.open("bob");
  north.world.relate(ann, bob, Trusts{ann});
  north.run([&](Transaction& tx) {
    tx.hand_off(ann, "south", Enter{});
    tx.hand_off(bob, "south", Enter{});
  });
  const host::MessageId first = GENERATE(1, 2);
  const Outcome last_outcome = GENERATE(Outcome::accepted, Outcome::failed);
  north.answer(first);
  Realm restored("north");
  save_and_restore(north, restored);
  restored.answer(3 - first, last_outcome);
  CHECK(restored.world.relation<Trusts>(ann, bob).has_value() == (last_outcome == Outcome::failed));
}

TEST_CASE("observers tell a hand-off from a death, and filters and indexes see a return") {
  Realm north("north");
  north.app.index<&Purse::gold>();
  Lines heard;
  north.world.on_despawned("gone", [&](World& world, Entity entity) {
    heard.push_back(world.get<Account>(entity).name +
                    (world.in_transit(entity) ? " left" : " died"));
  });
  const Entity ann = north.open("ann", 7);
  const Entity bob = north.open("bob");
  north.world.on_spawned("back", [&](World& world, Entity entity) {
    heard.push_back(world.get<Account>(entity).name + " is back");
  });
  Entities added;
  north.app.system("new").added<Purse>().each([&](Entity entity) { added.push_back(entity); });
  north.tick();
  north.run([&](Transaction& tx) {
    tx.hand_off(ann, "south", Enter{});
    tx.despawn(bob);
  });
  CHECK(!north.world.find<&Purse::gold>(7));
  CHECK(!north.world.taken<&Purse::gold>(7));
  north.answer(1);
  north.tick();
  CHECK(heard == Lines{"ann left", "bob died", "ann is back"});
  CHECK(added == Entities{ann, bob, ann});
  CHECK(north.world.find<&Purse::gold>(7) == ann);
}

TEST_CASE("no way of writing takes the unique value of an entity in transit") {
  Realm north("north");
  World& world = north.world;
  const Entity bob = north.open("bob");
  const Entity nameless = world.spawn();
  north.hand_off(north.open("ann"));
  const Patch patch = Patch(world.type<Account>()).set(0, std::string("ann"));
  CHECK_REFUSED(already_exists, "transit", north.open("ann"));
  CHECK_REFUSED(already_exists, "transit", world.set(bob, Account{"ann"}));
  CHECK_REFUSED(already_exists, "transit", world.set(nameless, Account{"ann"}));
  CHECK_REFUSED(already_exists, "transit", world.set_many(Entities{bob, bob}, patch));
  CHECK_REFUSED(already_exists, "transit", world.spawn_many(1, {&patch, 1}));
  CHECK_REFUSED(already_exists, "transit", host::require_unique(world, {&bob, 1}, patch, false));
  CHECK_REFUSED(failed_precondition, "transit", world.unique_index<&Purse::gold>());

  world.on_event<Act>("observer", [&](World& seen, const Act&) { seen.set(bob, Account{"ann"}); });
  north.app.system("commands").run([&](Commands commands) { commands.set(bob, Account{"ann"}); });
  north.run([&](Transaction& tx) {
    CHECK_REFUSED(already_exists, "transit", tx.set(bob, Account{"ann"}));
  });
  world.flush();
  CHECK(north.take_faults().size() == 2);
  CHECK(!north.named_one("ann"));
  north.answer(1, Outcome::accepted);
  CHECK_NOTHROW(north.open("ann"));
}

TEST_CASE("entities in transit keep their room, against spawns and against a lower limit") {
  Realm north("north", {.max_entities = 4});
  north.hand_off(Party(north).ann);
  CHECK_REFUSED(limit_exceeded, "max_entities", north.world.spawn(Purse{}));
  north.app.system("commands").run([](Commands commands) { commands.spawn(Purse{}); });
  north.tick();
  CHECK(north.take_faults().size() == 1);

  Realm smaller("north", {.max_entities = 3});
  CHECK_REFUSED(limit_exceeded, "transit", save_and_restore(north, smaller));
  Realm south("south", {.max_entities = 2});
  CHECK_THAT(carry_one(north, south, Outcome::cancelled), Contains("max_entities"));
  CHECK(north.world.size() == 4);
}

TEST_CASE("a new unique index holds the values in transit, and refuses their duplicates") {
  Realm north("north");
  const bool clashes = GENERATE(false, true);
  north.open("bob", clashes ? 7 : 8);
  north.hand_off(north.open("ann", 7));
  Realm updated("north");
  updated.app.unique_index<&Purse::gold>();
  if (clashes) {
    CHECK_REFUSED(failed_precondition, "Purse.gold transit", save_and_restore(north, updated));
    return;
  }
  save_and_restore(north, updated);
  CHECK_REFUSED(already_exists, "transit", updated.open("cy", 7));
}

TEST_CASE("the longest timer comes back at a higher tick rate") {
  Realm north("north");
  const Entity ann = north.open("ann");
  const TimerId timer = north.world.every(TimerDelay(1e13), Bell{}, ann);
  north.hand_off(ann);
  App faster({.workers = 1, .tick_rate = 240, .world = named("north")});
  restore(faster, image_of(north.app));
  host::answer_message(faster, "south", {1});
  CHECK(faster.world().remaining(timer) > TimerDelay(1e12));
}

TEST_CASE("a hand-off is read by names, and is invalid if any of it would be lost") {
  const Field hp{"hp", std::int32_t{300}};
  const Field mana{"mana", std::int32_t{5}};
  CHECK(hand_off_card({hp}, {mana, hp}, {}, 5).empty());
  CHECK(hand_off_card({hp}, {{"hp", std::int64_t{0}}}, {}, std::int64_t{300}).empty());
  CHECK_THAT(hand_off_card({hp}, {{"hp", std::uint8_t{0}}}, {}), Contains("Card.hp"));
  CHECK_THAT(hand_off_card({hp}, {{"hp", std::string()}}, {}), Contains("Card.hp"));
  CHECK_THAT(hand_off_card({hp, mana}, {hp}, {}), Contains("Card.mana"));
  CHECK_THAT(hand_off_card({hp}, {}, {}), Contains("no type named \"Card\""));
  const auto rename = [](App& app) { app.rename("Card.hp", "Card.mana"); };
  CHECK(hand_off_card({hp}, {mana}, rename, 300).empty());
  CHECK(hand_off_card({hp, mana}, {hp}, [](App& app) { app.discard("Card.mana"); }, 300).empty());
  CHECK(hand_off_card({hp}, {}, [](App& app) { app.discard("Card"); }).empty());

  const auto suit = [](const std::string& first, const std::string& second) {
    const Enum names{"Suit", Enum::Kind::closed, {{first, 0}, {second, 1}}};
    return Field::of("suit", Shape::of_enum(FieldType::i32, names));
  };
  CHECK(hand_off_card({suit("cups", "coins")}, {suit("coins", "cups")}, {}, 1).empty());
  CHECK_THAT(hand_off_card({suit("cups", "coins")}, {suit("rods", "coins")}, {}), Contains("cups"));
}

TEST_CASE("a hand-off that waits for its handler is saved whole") {
  Realm north("north");
  Realm south("south");
  north.hand_off(Party(north).ann);
  std::ignore =
      host::deliver_messages(south.app, "north", host::encode_messages(north.app, "south"));
  Realm restored("south");
  save_and_restore(south, restored);
  south.tick();
  restored.tick();
  CHECK(restored.world.size() == 3);
  CHECK(restored.world.hash() == south.world.hash());
}

TEST_CASE("a cascade of 10,000 comes back, and then arrives") {
  Realm north("north");
  Realm south("south");
  const Entities chain = north.world.spawn_many(10'000, [](std::size_t) { return Brand{}; });
  for (std::size_t i = 1; i < chain.size(); ++i) north.world.relate<HeldBy>(chain[i], chain[i - 1]);
  north.hand_off(chain[0]);
  north.answer(1);
  north.hand_off(chain[0]);
  carry_one(north, south);
  CHECK(north.world.size() == 0);
  CHECK(south.world.despawn_many({&south.arrived, 1}) == chain.size());
}

TEST_CASE("a damaged message gets a verdict, and leaves a world that can be restored") {
  Realm north("north");
  north.hand_off(Party(north).ann);
  north.send({1, "hello"});
  const host::EncodedMessages whole = host::encode_messages(north.app, "south");
  const Bytes reply = carry(north, *std::make_unique<Realm>("south")).at(1).reply;
  std::mt19937 random(test_seed());
  const auto damage = [&](Bytes& bytes) {
    if (random() % 8 == 0) return bytes.resize(random() % bytes.size());
    bytes[random() % bytes.size()] =
        static_cast<std::byte>(random() % (random() % 2 == 0 ? 17 : 256));
  };
  Realm south("south");
  south.on_enter = [](Transaction& tx) { tx.remove<Account>(tx.sender()); };
  std::map<Outcome, int> outcomes;
  for (host::MessageId id = 3; id < 1500; ++id) {
    host::EncodedMessages damaged = whole;
    damage(random() % 2 == 0 ? damaged.types[random() % damaged.types.size()]
                             : damaged.messages[0].body);
    const auto deliveries = host::deliver_messages(south.app, "north", damaged);
    south.tick();
    const Verdict verdict = deliveries.at(0).receipt.verdict().value_or(Verdict{});
    REQUIRE(verdict.reason.find("stored world") == std::string::npos);
    ++outcomes[verdict.outcome];
    if (south.arrived) south.world.despawn_many(south.world.select({}));
    REQUIRE(host::list_timers(south.world, {}).matched == 0);

    host::MessageVerdict answer{id, Outcome::accepted, {}, reply};
    damage(answer.reply);
    north.send({});
    REQUIRE(host::answer_message(north.app, "south", answer) == host::Answered::message);
  }
  CHECK(outcomes[Outcome::accepted] > 100);
  CHECK(outcomes[Outcome::invalid] > 100);
  CHECK(outcomes[Outcome::failed] + outcomes[Outcome::unread] == 0);
  Realm restored("south");
  CHECK_NOTHROW(save_and_restore(south, restored));
}

}  // namespace orrery::test
