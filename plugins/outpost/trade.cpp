// A trade is one transaction, so both sides pay or neither does. Nothing is held until then.

#include "outpost.hpp"

namespace outpost {
namespace {

void check_partner(Transaction& tx, Entity partner) {
  const Entity trader = actor(tx);
  // One reason for every case, so that it tells nothing of an entity that the player cannot see.
  if (partner == trader || !tx.has<Bag>(partner) || tx.has<Offline>(partner) ||
      distance(tx.get<Position>(trader).at, tx.get<Position>(partner).at) > 8) {
    tx.refuse("stand nearer to trade");
  }
}

void propose(Transaction& tx, const Propose& input, const ItemTable& table) {
  check_partner(tx, input.to);
  for (const Stack& stack : {input.gives, input.wants}) {
    if (!table.find(stack.item)) tx.refuse("there is no such item");
    if (stack.count < 1 || stack.count > 999) tx.refuse("trade 1 to 999 of an item");
  }
  if (count_of(tx, tx.sender(), input.gives.item) < input.gives.count) {
    tx.refuse("not enough " + input.gives.item);
  }
  spend(tx, &Allowance::messages);
  tx.set(tx.sender(), Offer{input.to, input.gives, input.wants});
}

void accept_offer(Transaction& tx, const Accept& input) {
  check_partner(tx, input.from);
  const auto offer = tx.try_get<Offer>(input.from);
  if (!offer || offer->to != tx.sender()) tx.refuse("there is no such offer");
  if (offer->gives != input.gives || offer->wants != input.wants)
    tx.refuse("the offer has changed");

  take(tx, tx.sender(), offer->wants);
  take(tx, input.from, offer->gives);
  give(tx, tx.sender(), offer->gives);
  give(tx, input.from, offer->wants);
  tx.remove<Offer>(input.from);
}

void decline_offer(Transaction& tx, const Decline& input) {
  const auto offer = tx.try_get<Offer>(input.from);
  if (!offer || (tx.sender() != input.from && tx.sender() != offer->to)) {
    tx.refuse("there is no such offer");
  }
  tx.remove<Offer>(input.from);
}

}  // namespace

void add_trade(App& app) {
  app.on<Propose>(propose);
  app.on<Accept>(accept_offer);
  app.on<Decline>(decline_offer);
}

}  // namespace outpost
