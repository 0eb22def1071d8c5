#include <algorithm>

#include "outpost.hpp"

namespace outpost {

struct FinishCrafting {};
ORRERY_EVENT(FinishCrafting);

namespace {

void craft(Transaction& tx, const Craft& input, const ItemTable& table) {
  const Entity crafter = actor(tx);
  const Item* item = table.find(input.item);
  if (!item || item->needs.empty()) tx.refuse("there is no such recipe");
  if (tx.has<Crafting>(crafter)) tx.refuse("you are already crafting");
  // If a later need is refused, the transaction gives the earlier ones back.
  for (const Stack& need : item->needs) take(tx, crafter, need);
  tx.set(crafter, Crafting{item->name});
  tx.after(std::chrono::seconds(item->seconds), FinishCrafting{}, crafter);
}

void finish_crafting(Transaction& tx, const FinishCrafting& /*event*/) {
  give(tx, tx.sender(), {tx.get<Crafting>(tx.sender()).item});
  tx.remove<Crafting>(tx.sender());
}

void eat(Transaction& tx, const Eat& input, const ItemTable& table) {
  const Entity eater = actor(tx);
  const Item* item = table.find(input.item);
  if (!item || item->healing == 0) tx.refuse("you cannot eat that");
  take(tx, eater, {item->name});
  tx.modify<Health>(eater, [&](Health& health) {
    if (health.current == health.max) tx.refuse("you are not hurt");
    health.current = std::min(health.max, health.current + item->healing);
  });
}

}  // namespace

int count_of(const World& world, Entity character, const std::string& item) {
  const auto& items = world.peek<Bag>(character)->items;
  return items.contains(item) ? items.at(item) : 0;
}

void give(World& world, Entity character, const Stack& stack) {
  world.modify<Bag>(character, [&](Bag& bag) { bag.items[stack.item] += stack.count; });
}

void take(Transaction& tx, Entity character, const Stack& stack) {
  tx.modify<Bag>(character, [&](Bag& bag) {
    const int left = bag.items[stack.item] -= stack.count;
    if (left < 0) tx.refuse("not enough " + stack.item);
    if (left == 0) bag.items.erase(stack.item);
  });
}

int best_bonus(const World& world, Entity character, int Item::* column) {
  int best = 0;
  for (const Item& item : world.asset<ItemTable>().items) {
    if (count_of(world, character, item.name) > 0) best = std::max(best, item.*column);
  }
  return best;
}

void add_bag(App& app) {
  app.on<Craft>(craft);
  app.on<FinishCrafting>(finish_crafting);
  app.on<Eat>(eat);
}

}  // namespace outpost
