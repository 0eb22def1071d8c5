// Traders who travel between worlds and pay each other, and the workload of `orrery-load handoffs`.
// Each is always in exactly one world or in transit, and no gold is ever made or lost.

#include "traders.hpp"

#include <orrery/worlds.hpp>

namespace traders {
namespace {

using namespace orrery;
using namespace std::chrono_literals;

Entity trader_named(Transaction& tx, const std::string& name) {
  const Entity trader = tx.find<&Name::text>(name);
  if (!trader) tx.refuse("that trader is not here");
  return trader;
}

void add_gold(World& world, Entity holder, std::int64_t gold) {
  world.modify<Purse>(holder, [&](Purse& purse) { purse.gold += gold; });
}

void travel(Transaction& tx, const Travel& input) {
  const Entity trader = trader_named(tx, input.trader);
  tx.modify<Trader>(trader, [&](Trader& state) { state.returns = input.returns; });
  tx.hand_off(trader, input.world, Arrive{});
}

void arrive(Transaction& tx, const Arrive& /*message*/, Ledger& ledger) {
  if (ledger.closed) tx.refuse("this world is closed");
  ++ledger.arrivals;
  tx.modify<Trader>(tx.sender(), [&](Trader& state) {
    ++state.journeys;
    if (state.returns == 0) return;
    --state.returns;
    tx.after(0s, Depart{std::string(tx.origin())}, tx.sender());
  });
}

void count_journey(Transaction& tx, const Answer<Arrive>& answer, Ledger& ledger) {
  if (answer.accepted()) {
    ++ledger.completed_journeys;
    return;
  }
  ++ledger.refused_journeys;
  if (tx.alive(tx.sender()) && tx.get<Trader>(tx.sender()).returns != 0) {
    tx.after(100ms, Depart{answer.world}, tx.sender());
  }
}

void pay(Transaction& tx, const Pay& input) {
  const Entity payer = trader_named(tx, input.trader);
  if (input.gold <= 0) tx.refuse("pay a positive amount");
  if (tx.get<Purse>(payer).gold < input.gold) tx.refuse("not enough gold");
  add_gold(tx, payer, -input.gold);
  tx.send(input.world, Deposit{input.trader, input.to, input.gold});
}

void refund(Transaction& tx, const Answer<Deposit>& answer, Ledger& ledger) {
  if (answer.accepted()) return;
  const Entity payer = tx.find<&Name::text>(answer.message.from);
  if (payer) return add_gold(tx, payer, answer.message.gold);
  ledger.unclaimed_gold += answer.message.gold;
}

void draw_wages(Transaction& tx, const DrawWages& /*timer*/) {
  const Entity chest = tx.get<Trader>(tx.sender()).chest;
  if (tx.get<Purse>(chest).gold == 0) return;
  add_gold(tx, chest, -1);
  add_gold(tx, tx.sender(), 1);
}

void spawn_traders(World& world, std::uint32_t count, std::int64_t gold) {
  for (std::uint32_t i = 0; i < count; ++i) {
    const Entity trader = world.spawn(Name{world.name() + '-' + std::to_string(i)}, Purse{gold});
    const Entity chest = world.spawn(Purse{gold});
    world.relate<CarriedBy>(chest, trader);
    world.set(trader, Trader{chest, world.every(1min, DrawWages{}, trader)});
  }
}

void build(App& app) {
  const auto count = app.setting<std::uint32_t>("count", 1000, 0, 10'000'000);
  const auto gold = app.setting<std::int64_t>("gold", 1000, 0, 1'000'000'000);
  app.unique_index<&Name::text>();
  app.system("spawn_traders", Phase::startup).run([=](World& world) {
    spawn_traders(world, count, gold);
  });
  app.on<DrawWages>(draw_wages);

  Worlds worlds(app);
  worlds.accept_hand_off<Arrive>();
  app.on<Travel>(travel);
  app.on<Depart>([](Transaction& tx, const Depart& depart, const Ledger& ledger) {
    if (!ledger.resting) tx.hand_off(tx.sender(), depart.world, Arrive{});
  });
  app.on<Arrive>(arrive);
  app.on<Answer<Arrive>>(count_journey);

  worlds.accept<Deposit>();
  app.on<Pay>(pay);
  app.on<Deposit>([](Transaction& tx, const Deposit& deposit) {
    add_gold(tx, trader_named(tx, deposit.to), deposit.gold);
  });
  app.on<Answer<Deposit>>(refund);
}

}  // namespace
}  // namespace traders

ORRERY_PLUGIN("traders", traders::build, "1");
