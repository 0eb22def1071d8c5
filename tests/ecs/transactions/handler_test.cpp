#include <orrery/host/inputs.hpp>

#include "town.hpp"

namespace orrery::test {

TEST_CASE("of two inputs that spend the same gold in one tick, the first succeeds") {
  Town town;
  const Entity ann = town.open("ann", 10);
  const Entity bob = town.open("bob");
  const Receipt first = town.world.emit_tracked(Pay{"bob", 7}, ann);
  const Receipt second = town.world.emit_tracked(Pay{"bob", 7}, ann);
  town.tick();
  CHECK(verdict_of(first).outcome == Outcome::accepted);
  CHECK(verdict_of(second).outcome == Outcome::cancelled);
  CHECK(verdict_of(second).reason == "not enough gold");
  CHECK(town.gold(ann) == 3);
  CHECK(town.gold(bob) == 7);
}

TEST_CASE("a handler that throws half way loses no gold, and the next input succeeds") {
  Town town;
  const Entity ann = town.open("ann", 10);
  const Entity bob = town.open("bob");
  const Receipt lost = town.world.emit_tracked(Pay{"nobody", 4}, ann);
  const Receipt good = town.world.emit_tracked(Pay{"bob", 10}, ann);
  town.tick();
  CHECK(verdict_of(lost).outcome == Outcome::failed);
  CHECK(verdict_of(lost).reason == "handler \"Pay\" threw: entity 0 is not alive");
  CHECK(verdict_of(good).outcome == Outcome::accepted);
  CHECK(town.gold(bob) == 10);
  CHECK(town.take_faults().size() == 1);
}

TEST_CASE("a handler that trips on a missing sender says so") {
  Town town;
  town.open("bob");
  town.world.emit(Pay{"bob", 1});
  town.tick();
  CHECK(town.take_faults() ==
        Lines{"system Pay: entity 0 is not alive (this input has no sender)"});
}

TEST_CASE("nothing in a tick can be ordered before a handler") {
  Town town;
  town.app.system("early").before("Pay").run([] {});
  CHECK_REFUSED(invalid_argument, "early handler Pay arrival", town.app.check());
}

TEST_CASE("a tick handles timers, then inputs of all types by arrival, then pre_update") {
  Town town;
  town.app.system("late", Phase::pre_update).run([&] { town.bells.emplace_back("system"); });
  town.world.emit(Bell{1});
  town.queue([&](Transaction&) { town.bells.emplace_back("act"); });
  town.world.emit(Bell{2});
  town.world.after(0s, Bell{3});
  town.tick();
  CHECK(town.bells == Lines{"3@1", "1@1", "act", "2@1", "system"});
}

TEST_CASE("the order of arrival and the senders survive a restore") {
  Town before;
  const Entity ann = before.open("ann", 5);
  const Entity bob = before.open("bob");
  before.world.emit(Pay{"bob", 5}, ann);
  before.world.emit(Bell{});
  before.world.emit(Pay{"ann", 2}, bob);
  Town after;
  std::int64_t at_the_bell = 0;
  after.on_bell = [&](Transaction& tx) { at_the_bell = tx.get<Purse>(bob).gold; };
  save_and_restore(before, after);
  after.tick();
  CHECK(at_the_bell == 5);
  CHECK(after.gold(bob) == 3);
}

TEST_CASE("a handler's return value is the reply, and may name what it spawned") {
  Sim sim;
  sim.app.on<Join>([](Transaction& tx, const Join& join) {
    return Joined{tx.spawn(Account{join.name}), "hello"};
  });
  const Receipt receipt = sim.world.emit_tracked(Join{"ann"});
  sim.tick();
  const Verdict verdict = verdict_of(receipt);
  REQUIRE(verdict.reply);
  CHECK(sim.world.get<Account>(verdict.reply.value().as<Joined>().commander).name == "ann");
}

TEST_CASE("a handler that catches its refusal is refused all the same") {
  Sim sim;
  sim.app.on<Join>([](Transaction& tx, const Join&) {
    try {
      tx.refuse("no");
    } catch (...) {
      tx.spawn(Purse{});
    }
    return Joined{};
  });
  const Receipt receipt = sim.world.emit_tracked(Join{});
  sim.tick();
  CHECK(verdict_of(receipt).reason == "no");
  CHECK(!verdict_of(receipt).reply);
  CHECK(sim.world.size() == 0);
}

TEST_CASE("at the entity limit, an input that takes gold and spawns changes nothing") {
  Town town({.max_entities = 1});
  const Entity ann = town.open("ann", 10);
  CHECK(town.run([&](Transaction& tx) {
    tx.set(ann, Purse{0});
    tx.spawn(Gear{});
  }) == Outcome::failed);
  CHECK(town.gold(ann) == 10);
  CHECK(town.take_faults().size() == 1);
}

TEST_CASE("a refusal undoes every kind of change, and nothing hears of it") {
  Town town;
  const Entity ann = town.open("ann", 10);
  const Entity child = town.world.spawn(Health{}, Stun{3});
  town.world.relate<ChildOf>(child, ann);
  const TimerId timer = town.world.after(1h, Bell{}, ann);
  int heard = 0;
  town.world.on_spawned("spawned", [&](World&, Entity) { ++heard; });
  town.world.on_despawned("despawned", [&](World&, Entity) { ++heard; });
  town.app.system("changes").changed<Purse>().each([&](const Purse&) { ++heard; });
  town.tick();
  heard = 0;
  const std::uint64_t before = town.world.hash();

  Entity never;
  std::optional<Receipt> emitted;
  CHECK(town.run([&](Transaction& tx) {
    never = tx.spawn(Account{"bob"});
    tx.query().each([](Purse& purse) { purse.gold = 99; });
    tx.modify<Purse>(ann, [](auto&& purse) { ++purse.gold; });
    tx.resource<Score>().points = 0;
    emitted = tx.emit_tracked(Bell{});
    tx.after(0s, Bell{});
    tx.despawn(ann);
    CHECK(!tx.alive(child));
    CHECK(!tx.remaining(timer));
    tx.refuse("no");
  }) == Outcome::cancelled);
  town.tick(2);

  CHECK(town.world.hash() == before);
  CHECK(heard == 0);
  CHECK(town.bells.empty());
  CHECK(verdict_of(emitted.value()).outcome == Outcome::failed);
  CHECK(town.world.find<&Account::name>("ann") == ann);
  CHECK(town.open("bob") == never);
}

TEST_CASE("a resource that a handler takes by reference is undone too") {
  Sim sim;
  sim.app.on<Pay>([](Transaction& tx, const Pay& pay, Score& score) {
    score.points += 5;
    if (pay.gold == 0) tx.refuse("no");
  });
  for (const std::int64_t gold : {1, 0, 1}) sim.world.emit(Pay{"", gold});
  sim.tick();
  CHECK(sim.world.resource<const Score>().points == 20);
}

TEST_CASE("observers see a transaction's result, with what it removed still there") {
  Town town;
  const Entity ann = town.open("ann", 10);
  const Entity bob = town.open("bob");
  Lines heard;
  town.world.on_remove<Purse>("closed", [&](World& world, const Change<Purse>& purse) {
    heard.push_back(world.get<Account>(purse.entity).name + " had " +
                    std::to_string(purse.value.gold) + ", and bob has " +
                    std::to_string(world.get<Purse>(bob).gold));
  });
  town.world.on_add<Health>("born", [&](World& world, const Change<Health>& health) {
    heard.push_back(std::to_string(health.value.current) + " with parents: " +
                    std::to_string(world.targets<ChildOf>(health.entity).size()));
  });
  town.run([&](Transaction& tx) {
    const Entity heir = tx.spawn(Health{1});
    tx.despawn(ann);
    tx.despawn(tx.spawn(Health{2}, Purse{}, Account{"ghost"}));
    tx.set(bob, Purse{10});
    tx.set(heir, Health{50});
    tx.relate<ChildOf>(heir, bob);
    CHECK(heard.empty());
  });
  CHECK(heard == Lines{"ann had 10, and bob has 10", "50 with parents: 1"});
  CHECK(!town.world.alive(ann));
}

TEST_CASE("an observer's change filters do not take what a transaction removed for new") {
  Town town;
  const Entity ann = town.open("ann");
  const Entity bob = town.open("bob");
  town.world.set(bob, Stun{});
  std::array queries{town.world.query().added<Purse>(), town.world.query().changed<Purse>(),
                     town.world.query().added<Stun>(), town.world.query().changed<Stun>()};
  for (auto& query : queries) REQUIRE(!query.entities().empty());
  std::vector<std::size_t> matches;
  town.world.on_despawned("count", [&](World&, Entity) {
    for (const auto& query : queries) matches.push_back(query.count());
  });
  town.run([&](Transaction& tx) {
    tx.despawn(ann);
    tx.remove<Purse>(bob);
    tx.remove<Stun>(bob);
  });
  CHECK(matches == std::vector<std::size_t>{0, 0, 0, 0});
}

TEST_CASE("what observers queue at a commit applies before the next handler") {
  Town town;
  const Entity ann = town.open("ann");
  town.open("bob");
  town.world.on_add<Frozen>("gift", [](World& world, const Change<Frozen>& change) {
    world.set(change.entity, Purse{10});
  });
  town.queue([&](Transaction& tx) { tx.set(ann, Frozen{}); });
  town.world.emit(Pay{"bob", 4}, ann);
  town.tick();
  CHECK(town.gold(ann) == 6);
}

TEST_CASE("a handler cannot do what a refusal could not undo") {
  Town town;
  town.run([](Transaction& tx) {
    CHECK_REFUSED(failed_precondition, "handler subscribe",
                  tx.on_spawned("x", [](World&, Entity) {}));
    CHECK_REFUSED(failed_precondition, "handler changes", tx.query().changed<Purse>().count());
    CHECK_REFUSED(failed_precondition, "flush handler", tx.flush());
  });
}

TEST_CASE("readers get the inputs that the handler accepted, and cannot change their verdicts") {
  Town town;
  const Entity ann = town.open("ann", 10);
  town.open("bob");
  Entities senders;
  town.app.system("audit").run([&](Events<const Pay> pays) {
    for (const auto& pay : pays) {
      senders.push_back(pay.sender());
      throw std::runtime_error("oops");
    }
  });
  town.world.emit(Pay{"bob", -1});
  const Receipt paid = town.world.emit_tracked(Pay{"bob", 1}, ann);
  town.tick();
  CHECK(senders == Entities{ann});
  CHECK(verdict_of(paid).outcome == Outcome::accepted);
  CHECK(town.take_faults() == Lines{"system audit: oops"});
}

TEST_CASE("a type has one handler, or else deciding readers") {
  Town town;
  CHECK_REFUSED(already_exists, "handler Pay", town.app.on<Pay>([](Transaction&, const Pay&) {}));
  town.app.system("judge").run([](Events<Pay>) {});
  CHECK_REFUSED(invalid_argument, "Pay handler judge Events<const", town.app.check());
}

TEST_CASE("a system sends inputs for a bot, even one that it has just spawned") {
  Town town;
  const Entity ann = town.open("ann");
  town.app.system("bots", Phase::startup).run([](Commands commands, Emitter<Pay> pays) {
    pays.emit({"ann", 3}, commands.spawn(Purse{5}));
  });
  town.tick();
  CHECK(town.gold(ann) == 3);
}

TEST_CASE("a handler is in the schedule and the timings, and can be disabled") {
  Town town;
  const Entity ann = town.open("ann", 10);
  const SystemInfo listed = town.app.schedule().at(2);
  CHECK(listed.name == "Pay");
  CHECK(listed.phase == Phase::handlers);

  town.world.emit(Pay{"ann", 1}, ann);
  town.world.emit(Pay{"ann", 1}, ann);
  const TickReport& report = town.app.tick();
  REQUIRE(report.systems.size() == 1);
  CHECK(report.systems[0].name == "Pay");
  CHECK(std::ranges::count(report.spans, 2U, &SpanReport::rows) == 1);

  int observed = 0;
  town.world.on_event<Pay>("paid", [&](World&, const Pay&) { ++observed; });
  town.app.set_enabled("Pay", false);
  const Receipt receipt = town.world.emit_tracked(Pay{"ann", 1}, ann);
  town.tick();
  CHECK(verdict_of(receipt).outcome == Outcome::unread);
  CHECK(verdict_of(receipt).reason == "the handler \"Pay\" is disabled");
  CHECK(observed == 0);
}

TEST_CASE("a host's observer does not change the order in which Nearby tests neighbours") {
  const auto tested = [](bool observed) {
    Sim sim;
    const Entities spots =
        sim.world.spawn_many(5, [](std::size_t k) { return Spot{{static_cast<float>(k), 0}}; });
    sim.world.set(spots[4], Frozen{});
    if (observed) {
      sim.world.observe("host", {Trigger::On::removed, &sim.world.type<Frozen>()},
                        [](const auto&) {});
    }
    Entities order;
    sim.app.on<Bell>([&](Transaction& tx, const Bell&, Nearby<&Spot::at> nearby) {
      CHECK(!nearby.nearest({}, 100, [&](const Neighbor<Vec2>& neighbor) {
        order.push_back(neighbor.entity);
        return false;
      }));
      tx.remove<Frozen>(spots[4]);
    });
    sim.world.emit_many(std::vector<Bell>(2));
    sim.tick();
    return order;
  };
  CHECK(tested(true) == tested(false));
}

TEST_CASE("a handler's Nearby sees what earlier handlers and its own transaction did") {
  Sim sim;
  sim.app.on<Bell>(
      [](Transaction& tx, const Bell& build, Nearby<&Spot::at, Without<Frozen>> spots) {
        const Vec2 at{static_cast<float>(build.number), 0};
        if (spots.nearest(at, 2)) tx.refuse("taken");
        const Entity built = tx.spawn(Spot{at});
        CHECK(spots.nearest(at, 2).value().entity == built);
        if (build.number == 20) tx.refuse("changed my mind");
        if (build.number == 30) tx.set(built, Frozen{});
      });
  for (const int x : {0, 1, 10, 20, 21, 30, 31}) sim.world.emit(Bell{x});
  sim.tick();
  Numbers built;
  sim.world.query().each([&](const Spot& spot) { built.push_back(static_cast<int>(spot.at.x)); });
  CHECK(sorted(built) == Numbers{0, 10, 21, 30, 31});
}

}  // namespace orrery::test
