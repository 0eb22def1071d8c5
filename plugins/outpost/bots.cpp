// A bot sends the inputs that a player does, and the same handlers check them. It digs, walls the
// beacon in, fights, and takes any fair trade.

#include <algorithm>
#include <array>
#include <optional>

#include "outpost.hpp"

namespace outpost {

struct Think {};
ORRERY_EVENT(Think);

namespace {

constexpr int fort_radius = 5;

/// Returns the item that the bots' plan of the fort has for a cell, if any.
std::string planned_item(Cell cell) {
  const auto [near, far] =
      std::minmax({std::abs(cell.x - beacon_cell.x), std::abs(cell.y - beacon_cell.y)});
  if (near == 3 && far == 3) return "torch";
  if (far != fort_radius) return "";
  return near == 0 ? "door" : "wall";
}

int bot_cost(Tile tile) {
  if (tile == Tile::gate) return 0;
  const TileRules& rules = rules_of(tile);
  if (!rules.solid) return 1;
  return rules.built ? 0 : rules.strength;
}

bool is_job(const World& world, Entity bot, Cell cell) {
  const Tile tile = tile_at(world, cell);
  if (tile == Tile::grass) return count_of(world, bot, planned_item(cell)) > 0;
  const TileRules& rules = rules_of(tile);
  return rules.strength > 0 && !rules.built && count_of(world, bot, std::string(rules.item)) < 6;
}

/// Returns the nearest job among some random cells, or else any cell, to stroll to.
Cell choose_job(const World& world, Entity bot, Random& random) {
  const auto random_cell = [&](float radius) {
    const Vec2 offset{random.uniform(-radius, radius), random.uniform(-radius, radius)};
    return cell_at(center_of(beacon_cell) + offset);
  };
  const Vec2 at = world.get<Position>(bot).at;
  const bool night = world.resource<const Siege>().night;
  const bool building = night || count_of(world, bot, "wall") > 3;
  std::optional<Cell> best;
  for (int i = 0; i < 80; ++i) {
    const Cell cell = random_cell(building ? fort_radius : 13);
    if (!is_job(world, bot, cell)) continue;
    if (!best || distance(at, center_of(cell)) < distance(at, center_of(*best))) best = cell;
  }
  return best.value_or(random_cell(night ? 4 : 9));
}

template <class Input>
void swing(World& world, Entity bot, const Input& input) {
  // Waiting for a full allowance keeps a bot to a player's pace.
  if (world.get<Allowance>(bot).swings == Allowance{}.swings) world.emit(input, bot);
}

/// Returns false if there is no way, or the bot has arrived.
bool walk_towards(World& world, Entity bot, Cell goal) {
  const Vec2 at = world.get<Destination>(bot).at;
  Route route = world.get<Route>(bot);
  if (!route.cells.empty() && route.cells.back() == cell_at(at)) route.cells.pop_back();
  if (route.cells.empty() || bot_cost(tile_at(world, route.cells.back())) == 0 ||
      distance(at, center_of(route.cells.back())) > 2.5F) {
    route = find_route(world, cell_at(at), goal, bot_cost);
  }
  world.set(bot, route);
  if (route.cells.empty()) return false;

  const Cell next = route.cells.back();
  const Vec2 way = center_of(next) - at;
  const auto sign = [](float x) { return static_cast<std::int8_t>((x > 0.15F) - (x < -0.15F)); };
  if (rules_of(tile_at(world, next)).solid) {
    swing(world, bot, Dig{next});
  } else {
    world.emit(Step{sign(way.x), sign(way.y)}, bot);
  }
  return true;
}

/// Returns whether there is more to do on this job.
bool work(World& world, Entity bot, Cell job) {
  if (distance(world.get<Destination>(bot).at, center_of(job)) > 2) {
    return walk_towards(world, bot, job);
  }
  if (!is_job(world, bot, job)) return false;
  if (tile_at(world, job) == Tile::grass) {
    world.emit(Build{job, planned_item(job)}, bot);
    return false;
  }
  swing(world, bot, Dig{job});
  return true;
}

void craft_supplies(World& world, Entity bot) {
  const auto has = [&](const Stack& stack) {
    return count_of(world, bot, stack.item) >= stack.count;
  };
  for (const Stack& wanted : {Stack{"wall", 4}, {"door"}, {"torch"}, {"sword"}}) {
    const Item* item = world.asset<ItemTable>().find(wanted.item);
    if (item && !has(wanted) && std::ranges::all_of(item->needs, has)) {
      world.emit(Craft{item->name}, bot);
      return;
    }
  }
}

void think(Transaction& tx, const Think& /*event*/, NearbyMonsters monsters, Random random) {
  const Entity bot = tx.sender();
  TimerDelay pause(1 / steps_per_second);
  const Vec2 at = tx.get<Destination>(bot).at;
  const auto monster = monsters.nearest(at, 4);
  if (tx.has<Dead>(bot)) {
    pause = 1s;
  } else if (monster && distance(at, monster->position) < sword_reach - 0.5F) {
    tx.emit(Attack{monster->position - at}, bot);
    pause = 700ms;
  } else if (!work(tx, bot, monster ? cell_at(monster->position) : tx.get<Bot>(bot).job)) {
    tx.set(bot, Bot{choose_job(tx, bot, random)}, Route{});
    if (!tx.has<Crafting>(bot)) craft_supplies(tx, bot);
    pause = TimerDelay(random.uniform(0.3F, 1));
  }
  tx.after(pause, Think{}, bot);
}

void answer_offer(Entity maker, const Offer& offer, Lookup<const Bot> bots, Emitter<Accept> accepts,
                  Emitter<Decline> declines) {
  if (!bots.has(offer.to)) return;
  if (offer.gives.count >= offer.wants.count) {
    accepts.emit({maker, offer.gives, offer.wants}, offer.to);
  }
  // This ends the offer if it was unfair, or if the bot cannot pay.
  declines.emit({maker}, offer.to);
}

}  // namespace

void add_bots(App& app, int count) {
  app.system("spawn_bots", Phase::post_startup).run([count](World& world) {
    constexpr std::array names{"Bramble", "Flint", "Juniper", "Moss", "Wren"};
    for (int i = 0; i < count; ++i) {
      const Entity bot = spawn_character(world, names.at(i % names.size()));
      world.set(bot, Bot{beacon_cell}, Route{});
      world.after(0s, Think{}, bot);
    }
  });
  app.on<Think>(think);
  app.system("answer_offers").every(1s).each<answer_offer>();
}

}  // namespace outpost
