// A small survival game in one file, written as its author would write it. The compile benchmark
// times its rebuild, against older SDKs too, so it uses only what release 0.1.0 has. Any change to
// it changes the figures in docs/performance.md.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <string>

#include <orrery/orrery.hpp>

namespace survival {

using namespace orrery;
using namespace std::chrono_literals;

enum class Item : std::uint8_t { none, wood, stone, berry, meat, hide, seed, axe, spear, coat };
enum class Species : std::uint8_t { rabbit, deer, wolf };
enum class Mood : std::uint8_t { wandering, fleeing, hunting };
enum class Sky : std::uint8_t { clear, rain, snow };
enum class Harm : std::uint8_t { blow, hunger, cold, poison, fire };
enum class Skill : std::uint8_t { gathering, crafting, fighting, farming };
enum class Blueprint : std::uint8_t { campfire, shelter, chest };

struct Stack {
  Item item = Item::none;
  std::uint16_t count = 0;
};
ORRERY_STRUCT(Stack, item, count);

struct Meter {
  float level = 100;
  float drain = 0;
};
ORRERY_STRUCT(Meter, level, drain);

// Components of everything that moves.

struct Position {
  Vec2 at;
};
ORRERY_COMPONENT(Position, at);

struct Motion {
  Vec2 velocity;
  Vec2 goal;
  float speed = 3;
};
ORRERY_COMPONENT(Motion, velocity, goal, speed);

struct Health {
  float current = 100;
  float max = 100;
  float healing = 0.5F;
  Entity last_attacker;
};
ORRERY_COMPONENT(Health, current, max, healing, last_attacker);

struct Attack {
  float damage = 5;
  float reach = 2;
  float cooldown = 0;
};
ORRERY_COMPONENT(Attack, damage, reach, cooldown);

// Components of survivors.

struct Needs {
  Meter food{100, 0.2F};
  Meter water{100, 0.3F};
  Meter energy{100, 0.1F};
};
ORRERY_COMPONENT(Needs, food, water, energy);

struct Warmth {
  float body = 37;
  float air = 15;
  float insulation = 0;
  bool wet = false;
};
ORRERY_COMPONENT(Warmth, body, air, insulation, wet);

struct Inventory {
  std::array<Stack, 8> slots{};

  [[nodiscard]] int count(Item item) const {
    int total = 0;
    for (const Stack& slot : slots) total += slot.item == item ? slot.count : 0;
    return total;
  }
  bool add(Stack stack) {
    auto* slot = std::ranges::find(slots, stack.item, &Stack::item);
    if (slot == slots.end()) slot = std::ranges::find(slots, Item::none, &Stack::item);
    if (slot == slots.end()) return false;
    *slot = {stack.item, static_cast<std::uint16_t>(slot->count + stack.count)};
    return true;
  }
  bool take(Stack stack) {
    for (Stack& slot : slots) {
      if (slot.item != stack.item || slot.count < stack.count) continue;
      slot.count -= stack.count;
      if (slot.count == 0) slot = {};
      return true;
    }
    return false;
  }
};
ORRERY_COMPONENT(Inventory, slots);

struct Equipment {
  Item hand = Item::none;
  Item body = Item::none;
  float wear = 0;
};
ORRERY_COMPONENT(Equipment, hand, body, wear);

struct Skills {
  std::array<std::uint32_t, 4> experience{};
  std::uint8_t level = 1;
};
ORRERY_COMPONENT(Skills, experience, level);

struct Survivor {
  Position position;
  Motion motion;
  Health health;
  Attack attack;
  Needs needs;
  Warmth warmth;
  Inventory inventory;
  Equipment equipment;
  Skills skills;
};
ORRERY_BUNDLE(Survivor, position, motion, health, attack, needs, warmth, inventory, equipment,
              skills);

// Components of animals and of the land.

struct Animal {
  Species species = Species::rabbit;
  Mood mood = Mood::wandering;
  float mood_seconds = 0;
  Vec2 home;
};
ORRERY_COMPONENT(Animal, species, mood, mood_seconds, home);

struct Predator {};
ORRERY_COMPONENT(Predator);

struct Loot {
  std::array<Stack, 2> drops{};
};
ORRERY_COMPONENT(Loot, drops);

struct Creature {
  Position position;
  Motion motion;
  Health health;
  Animal animal;
  Loot loot;
};
ORRERY_BUNDLE(Creature, position, motion, health, animal, loot);

struct Deposit {
  Item item = Item::wood;
  float amount = 10;
  float capacity = 10;
  float regrowth = 0.01F;
};
ORRERY_COMPONENT(Deposit, item, amount, capacity, regrowth);

struct Crop {
  float growth = 0;
  float moisture = 1;
};
ORRERY_COMPONENT(Crop, growth, moisture);

struct Fire {
  float fuel_seconds = 120;
  float heat = 25;
};
ORRERY_COMPONENT(Fire, fuel_seconds, heat);

struct Building {
  Blueprint blueprint = Blueprint::campfire;
  float soundness = 100;
};
ORRERY_COMPONENT(Building, blueprint, soundness);

struct Dropped {
  Stack stack;
  float seconds_left = 60;
};
ORRERY_COMPONENT(Dropped, stack, seconds_left);

// State that comes and goes, or that owns memory.

struct Player {
  std::string name;
  std::uint64_t joined_at = 0;
};
ORRERY_SPARSE_COMPONENT(Player, name, joined_at);

struct Poisoned {
  float seconds_left = 10;
};
ORRERY_SPARSE_COMPONENT(Poisoned, seconds_left);

struct Sleeping {};
ORRERY_SPARSE_COMPONENT(Sleeping);

struct Crafting {
  Item product = Item::none;
  float seconds_left = 0;
};
ORRERY_SPARSE_COMPONENT(Crafting, product, seconds_left);

struct Hunts {
  float patience_seconds = 20;
};
ORRERY_RELATION(Hunts, patience_seconds);

struct OwnedBy {};
ORRERY_CASCADING_RELATION(OwnedBy);

// Resources.

struct Island {
  float reach = 100;
  std::uint32_t animals = 200;
};
ORRERY_RESOURCE(Island, reach, animals);

struct Climate {
  std::uint32_t day = 0;
  float hour = 8;
  Sky sky = Sky::clear;
  float temperature = 15;
};
ORRERY_RESOURCE(Climate, day, hour, sky, temperature);

struct Census {
  std::uint32_t survivors = 0;
  std::uint32_t animals = 0;
  float food = 0;
  std::uint8_t best_level = 0;
};
ORRERY_RESOURCE(Census, survivors, animals, food, best_level);

struct Chronicle {
  std::array<std::uint32_t, 5> deaths{};
  std::uint32_t buildings = 0;
  std::string last_arrival;
};
ORRERY_RESOURCE(Chronicle, deaths, buildings, last_arrival);

// Inputs and events.

struct Joined {
  Entity survivor;
};
ORRERY_STRUCT(Joined, survivor);

struct Join {
  using Reply = Joined;
  std::string name;
};
ORRERY_INPUT(Join, name);

struct Walk {
  Entity survivor;
  Vec2 to;
};
ORRERY_INPUT(Walk, survivor, to);

struct Gather {
  Entity survivor;
  Entity from;
};
ORRERY_INPUT(Gather, survivor, from);

struct Craft {
  Entity survivor;
  Item product = Item::none;
};
ORRERY_INPUT(Craft, survivor, product);

struct Use {
  Entity survivor;
  Item item = Item::none;
};
ORRERY_INPUT(Use, survivor, item);

struct Build {
  Entity survivor;
  Blueprint blueprint = Blueprint::campfire;
};
ORRERY_INPUT(Build, survivor, blueprint);

struct Strike {
  Entity survivor;
  Entity victim;
};
ORRERY_INPUT(Strike, survivor, victim);

struct Damage {
  Entity victim;
  Entity attacker;
  float amount = 0;
  Harm harm = Harm::blow;
};
ORRERY_EVENT(Damage, victim, attacker, amount, harm);

struct Died {
  Entity victim;
  Harm harm = Harm::blow;
};
ORRERY_EVENT(Died, victim, harm);

struct Practised {
  Entity survivor;
  Skill skill = Skill::gathering;
};
ORRERY_EVENT(Practised, survivor, skill);

namespace {

constexpr float arm_length = 3;

struct Recipe {
  Item product;
  Stack cost;
  float seconds;
};
constexpr std::array recipes{Recipe{Item::axe, {Item::stone, 2}, 2},
                             Recipe{Item::spear, {Item::wood, 3}, 3},
                             Recipe{Item::coat, {Item::hide, 4}, 5}};

Vec2 somewhere(Random& random, float reach) {
  const float x = random.uniform(-reach, reach);
  return {x, random.uniform(-reach, reach)};
}

Creature creature_of(Species species, Vec2 at) {
  const float size = species == Species::rabbit ? 10 : 60;
  const auto meat = static_cast<std::uint16_t>(size / 10);
  return {.position = {at},
          .motion = {.goal = at, .speed = species == Species::wolf ? 5.0F : 4.0F},
          .health = {.current = size, .max = size},
          .animal = {.species = species, .home = at},
          .loot = {{Stack{Item::meat, meat}, Stack{Item::hide, 1}}}};
}

void raise_island(World& world, std::uint32_t animals) {
  world.resource<Island>().animals = animals;
  const float reach = world.resource<Island>().reach;
  Random random(1);
  for (const Item item : {Item::wood, Item::stone, Item::berry, Item::seed}) {
    for (int i = 0; i < 50; ++i) world.spawn(Position{somewhere(random, reach)}, Deposit{item});
  }
  world.spawn_many(animals, [&](std::size_t k) {
    return creature_of(k % 3 == 0 ? Species::deer : Species::rabbit, somewhere(random, reach));
  });
  for (std::uint32_t i = 0; i < animals / 20; ++i) {
    world.spawn(creature_of(Species::wolf, somewhere(random, reach)), Predator{}, Attack{12});
  }
}

// What players ask for.

void admit(Events<Join> joins, Select<const Player> players, const Tick& tick, Commands commands) {
  for (const auto& join : joins) {
    bool taken = false;
    players.each([&](const Player& player) { taken = taken || player.name == join->name; });
    if (join->name.empty() || taken) {
      join.cancel("choose another name than '" + join->name + "'");
    } else {
      join.reply({commands.spawn(Survivor{}, Player{join->name, tick.number})});
    }
  }
}

void walk(Events<Walk> walks, Lookup<Motion> motions, const Island& island, Commands commands) {
  for (const auto& order : walks) {
    if (!(length(order->to) <= island.reach)) {
      order.cancel("that is in the sea");
    } else if (motions.try_modify(order->survivor, [&](Motion& m) { m.goal = order->to; })) {
      commands.remove<Sleeping>(order->survivor);
    } else {
      order.cancel("there is no such survivor");
    }
  }
}

void gather(Events<Gather> requests, Lookup<const Position> positions, Lookup<Deposit> deposits,
            Lookup<Inventory> inventories, Lookup<const Equipment> equipment,
            Emitter<Practised> practice) {
  for (const auto& request : requests) {
    auto deposit = deposits.try_get(request->from);
    auto inventory = inventories.try_get(request->survivor);
    if (!deposit || !inventory || deposit->amount < 1) {
      request.cancel("there is nothing to gather");
      continue;
    }
    const Vec2 at = positions.get(request->survivor).at;
    if (distance(at, positions.get(request->from).at) > arm_length) {
      request.cancel("that is too far away");
      continue;
    }
    const bool has_axe = equipment.get(request->survivor).hand == Item::axe;
    const auto count = static_cast<std::uint16_t>(std::min(deposit->amount, has_axe ? 3.F : 1.F));
    if (!inventory->add({deposit->item, count})) {
      request.cancel("the pack is full");
      continue;
    }
    deposit->amount -= static_cast<float>(count);
    deposits.set(request->from, *deposit);
    inventories.set(request->survivor, *inventory);
    practice.emit({request->survivor, Skill::gathering});
  }
}

void start_crafting(Events<Craft> requests, Lookup<Inventory> inventories,
                    Lookup<const Crafting> busy, Commands commands) {
  for (const auto& request : requests) {
    const auto* recipe = std::ranges::find(recipes, request->product, &Recipe::product);
    if (recipe == recipes.end() || busy.has(request->survivor)) {
      request.cancel("that cannot be made now");
      continue;
    }
    bool paid = false;
    inventories.try_modify(request->survivor,
                           [&](Inventory& inventory) { paid = inventory.take(recipe->cost); });
    if (paid) {
      commands.set(request->survivor, Crafting{recipe->product, recipe->seconds});
    } else {
      request.cancel("it takes " + std::to_string(recipe->cost.count) + " of its material");
    }
  }
}

void use_items(Events<Use> uses, Lookup<Inventory> inventories, Lookup<Needs> needs,
               Lookup<Equipment> equipment, Lookup<const Position> positions, Commands commands,
               Emitter<Practised> practice, Random random) {
  for (const auto& use : uses) {
    const Entity survivor = use->survivor;
    bool had = false;
    inventories.try_modify(survivor, [&](Inventory& pack) { had = pack.take({use->item, 1}); });
    if (!had) {
      use.cancel("there is none in the pack");
    } else if (use->item == Item::berry || use->item == Item::meat) {
      needs.modify(survivor, [&](Needs& need) {
        need.food.level = std::min(need.food.level + (use->item == Item::meat ? 40.F : 8.F), 100.F);
      });
      if (random.chance(0.05F)) commands.set(survivor, Poisoned{});
    } else if (use->item == Item::seed) {
      commands.relate<OwnedBy>(commands.spawn(positions.get(survivor), Crop{}), survivor);
      practice.emit({survivor, Skill::farming});
    } else {
      equipment.modify(survivor, [&](Equipment& worn) {
        (use->item == Item::coat ? worn.body : worn.hand) = use->item;
        worn.wear = 0;
      });
    }
  }
}

void construct(Events<Build> requests, Lookup<Inventory> inventories,
               Lookup<const Position> positions, Relations<const OwnedBy> owners,
               Commands commands) {
  for (const auto& request : requests) {
    auto inventory = inventories.try_get(request->survivor);
    if (owners.to(request->survivor).size() >= 20) {
      request.cancel("a survivor owns at most 20 things");
    } else if (!inventory || !inventory->take({Item::wood, 2})) {
      request.cancel("a building takes 2 wood");
    } else {
      inventories.set(request->survivor, *inventory);
      const Entity building =
          commands.spawn(positions.get(request->survivor), Building{request->blueprint});
      if (request->blueprint == Blueprint::campfire) commands.set(building, Fire{});
      if (request->blueprint == Blueprint::chest) commands.set(building, Inventory{});
      commands.relate<OwnedBy>(building, request->survivor);
    }
  }
}

void strike(Events<Strike> strikes, Lookup<Attack> attacks, Lookup<const Position> positions,
            Emitter<Damage> damage, Emitter<Practised> practice) {
  for (const auto& blow : strikes) {
    const auto attack = attacks.try_get(blow->survivor);
    const auto target = positions.try_get(blow->victim);
    if (!attack || !target || attack->cooldown > 0 ||
        distance(positions.get(blow->survivor).at, target->at) > attack->reach) {
      blow.cancel("missed");
      continue;
    }
    attacks.modify(blow->survivor, [](Attack& used) { used.cooldown = 1; });
    damage.emit({blow->victim, blow->survivor, attack->damage});
    practice.emit({blow->survivor, Skill::fighting});
  }
}

// The weather and the land.

void pass_time(const Tick& tick, Climate& climate, Random random) {
  climate.hour += tick.dt / 30;
  if (climate.hour >= 24) {
    climate.hour -= 24;
    ++climate.day;
    climate.sky = static_cast<Sky>(random.below(3));
  }
  const float noon = climate.sky == Sky::snow ? 2 : 20;
  climate.temperature = noon - std::abs(climate.hour - 13);
}

void regrow(const Tick& tick, Columns<Deposit> deposits) {
  const auto amount = deposits.field(&Deposit::amount);
  const auto capacity = deposits.field(&Deposit::capacity);
  const auto regrowth = deposits.field(&Deposit::regrowth);
  for (std::size_t i = 0; i < deposits.size(); ++i) {
    amount[i] = std::min(amount[i] + regrowth[i] * tick.dt, capacity[i]);
  }
}

void cool_down(const Tick& tick, Columns<Attack> attacks) {
  for (float& seconds : attacks.field(&Attack::cooldown)) {
    seconds = std::max(seconds - tick.dt, 0.F);
  }
}

void grow_crops(const Tick& tick, const Climate& climate, Entity field, Crop& crop,
                Commands commands) {
  crop.moisture = climate.sky == Sky::rain ? 1 : std::max(crop.moisture - tick.dt / 600, 0.F);
  crop.growth += crop.moisture * tick.dt / 120;
  if (crop.growth < 1) return;
  commands.remove<Crop>(field);
  commands.set(field, Deposit{.item = Item::berry, .regrowth = 0});
}

void burn(const Tick& tick, const Climate& climate, Row row, Fire& fire) {
  fire.fuel_seconds -= tick.dt * (climate.sky == Sky::rain ? 2.F : 1.F);
  fire.heat = std::min(fire.fuel_seconds, 25.F);
  if (fire.fuel_seconds <= 0) row.despawn();
}

void weather_buildings(const Climate& climate, Row row, Building& building) {
  building.soundness -= climate.sky == Sky::clear ? 0.01F : 0.05F;
  if (building.soundness <= 0) row.despawn();
}

void rot(const Tick& tick, Row row, Dropped& dropped) {
  dropped.seconds_left -= tick.dt;
  if (dropped.seconds_left <= 0) row.despawn();
}

// Movement and animals.

void steer(const Position& position, Motion& motion, const Needs* needs) {
  const float vigour = needs != nullptr && needs->energy.level < 20 ? 0.5F : 1;
  const Vec2 way = motion.goal - position.at;
  motion.velocity = length(way) < 0.1F ? Vec2{} : normalized(way) * motion.speed * vigour;
}

void advance(const Tick& tick, const Island& island, Position& position, const Motion& motion) {
  const Vec2 next = position.at + motion.velocity * tick.dt;
  position.at = {std::clamp(next.x, -island.reach, island.reach),
                 std::clamp(next.y, -island.reach, island.reach)};
}

void wander(const Tick& tick, Animal& animal, Motion& motion, Random random) {
  animal.mood_seconds -= tick.dt;
  if (animal.mood_seconds > 0) return;
  animal.mood = Mood::wandering;
  animal.mood_seconds = random.uniform(2, 8);
  motion.goal = animal.home + somewhere(random, 15);
}

void flee(const Position& position, Animal& animal, Motion& motion,
          Nearby<&Position::at, With<Attack>> threats) {
  const auto threat = threats.nearest(position.at, 8);
  if (!threat) return;
  animal.mood = Mood::fleeing;
  animal.mood_seconds = 3;
  motion.goal = position.at + normalized(position.at - threat->position) * 12;
}

void choose_prey(Entity wolf, const Position& position, const Climate& climate,
                 Nearby<&Position::at, With<Health>, Without<Predator>> prey, Commands commands) {
  const bool night = climate.hour < 6 || climate.hour > 20;
  if (const auto found = prey.nearest(position.at, night ? 40 : 15)) {
    commands.relate<Hunts>(wolf, found->entity);
  }
}

void hunt(const Tick& tick, Entity wolf, const Position& position, Animal& animal, Motion& motion,
          Attack& attack, Relations<Hunts> hunts, Lookup<const Position> positions,
          Emitter<Damage> damage, Commands commands) {
  for (const auto chase : hunts.from(wolf)) {
    animal.mood = Mood::hunting;
    animal.mood_seconds = 1;
    motion.goal = positions.get(chase.target).at;
    chase.value.patience_seconds -= tick.dt;
    if (chase.value.patience_seconds <= 0) commands.unrelate<Hunts>(wolf, chase.target);
    if (attack.cooldown > 0 || distance(position.at, motion.goal) > attack.reach) continue;
    attack.cooldown = 1.5F;
    damage.emit({chase.target, wolf, attack.damage});
  }
}

void breed(const Census& census, const Island& island, Commands commands, Random random) {
  if (census.animals >= island.animals) return;
  commands.spawn(creature_of(Species::rabbit, somewhere(random, island.reach)));
}

// Staying alive.

void drain_needs(const Tick& tick, const Climate& climate, Needs& needs, const Motion& motion) {
  const float effort = tick.dt * (1 + length(motion.velocity) / 4);
  for (Meter* meter : {&needs.food, &needs.water, &needs.energy}) {
    meter->level = std::max(meter->level - meter->drain * effort, 0.F);
  }
  if (climate.sky == Sky::rain) needs.water.level = 100;
}

void feel_air(const Climate& climate, const Position& position, Warmth& warmth,
              Nearby<&Position::at, With<Building>> buildings, Lookup<const Fire> fires) {
  warmth.air = climate.temperature;
  warmth.wet = climate.sky != Sky::clear;
  buildings.each_within(position.at, 5, [&](const Neighbor<Vec2>& building) {
    const auto fire = fires.try_get(building.entity);
    warmth.air += fire ? fire->heat : 2;
    warmth.wet = false;
  });
}

void exchange_heat(const Tick& tick, Warmth& warmth) {
  const float felt = warmth.air + warmth.insulation - (warmth.wet ? 8.F : 0.F);
  warmth.body = std::min(warmth.body + (felt - 12) * tick.dt / 500, 37.F);
}

void suffer(Entity survivor, const Needs& needs, const Warmth& warmth, Emitter<Damage> damage) {
  if (needs.food.level == 0 || needs.water.level == 0) damage.emit({survivor, {}, 1, Harm::hunger});
  if (warmth.body < 34) damage.emit({survivor, {}, 35 - warmth.body, Harm::cold});
  if (warmth.air > 60) damage.emit({survivor, {}, 5, Harm::fire});
}

void sicken(const Tick& tick, Entity victim, Poisoned& poison, Emitter<Damage> damage,
            Commands commands) {
  damage.emit({victim, {}, tick.dt, Harm::poison});
  poison.seconds_left -= tick.dt;
  if (poison.seconds_left <= 0) commands.remove<Poisoned>(victim);
}

void rest(const Tick& tick, Entity survivor, Needs& needs, const Sleeping* asleep,
          Commands commands) {
  if (asleep == nullptr) {
    if (needs.energy.level == 0) commands.set(survivor, Sleeping{});
    return;
  }
  needs.energy.level += 2 * tick.dt;
  if (needs.energy.level >= 100) commands.remove<Sleeping>(survivor);
}

void heal(const Tick& tick, Health& health) {
  if (health.current <= 0) return;
  health.current = std::min(health.current + health.healing * tick.dt, health.max);
}

void take_damage(Events<const Damage> hits, Lookup<Health> healths, Emitter<Died> deaths) {
  for (const Damage& hit : hits) {
    healths.try_modify(hit.victim, [&](Health& health) {
      if (health.current <= 0) return;
      health.current -= hit.amount;
      health.last_attacker = hit.attacker;
      if (health.current <= 0) deaths.emit({hit.victim, hit.harm});
    });
  }
}

void die(Row row, const Health& health, const Position& position, const Loot* loot,
         const Inventory* inventory, Commands commands) {
  if (health.current > 0) return;
  const auto drop = [&](const auto& stacks) {
    for (const Stack& stack : stacks) {
      if (stack.count != 0) commands.spawn(position, Dropped{stack});
    }
  };
  if (loot != nullptr) drop(loot->drops);
  if (inventory != nullptr) drop(inventory->slots);
  row.despawn();
}

// Items and skills.

void pick_up(const Position& position, Inventory& inventory,
             Nearby<&Position::at, With<Dropped>> items, Lookup<Dropped> dropped) {
  items.each_within(position.at, arm_length, [&](const Neighbor<Vec2>& item) {
    dropped.modify(item.entity, [&](Dropped& found) {
      if (found.seconds_left > 0 && inventory.add(found.stack)) found.seconds_left = 0;
    });
  });
}

void finish_crafting(const Tick& tick, Entity survivor, Crafting& work, Inventory& inventory,
                     const Skills& skills, Emitter<Practised> practice, Commands commands) {
  work.seconds_left -= tick.dt * (1 + static_cast<float>(skills.level) / 10);
  if (work.seconds_left > 0 || !inventory.add({work.product, 1})) return;
  practice.emit({survivor, Skill::crafting});
  commands.remove<Crafting>(survivor);
}

void apply_equipment(const Equipment& equipment, Attack& attack, Warmth& warmth) {
  attack.damage = equipment.hand == Item::spear ? 20.0F
                  : equipment.hand == Item::axe ? 12.0F
                                                : 5.0F;
  attack.reach = equipment.hand == Item::spear ? 4 : 2;
  warmth.insulation = equipment.body == Item::coat ? 12 : 0;
}

void wear_out(Equipment& equipment) {
  if (equipment.hand == Item::none) return;
  equipment.wear += 0.002F;
  if (equipment.wear >= 1) equipment = {.body = equipment.body};
}

void learn(Events<const Practised> lessons, Lookup<Skills> skills) {
  for (const Practised& lesson : lessons) {
    skills.try_modify(lesson.survivor, [&](Skills& known) {
      if (++known.experience[static_cast<std::size_t>(lesson.skill)] % 25 == 0) ++known.level;
    });
  }
}

void count_survivors(const Inventory& inventory, const Skills& skills,
                     Count<&Census::survivors> survivors, Sum<&Census::food> food,
                     Max<&Census::best_level> best_level) {
  survivors.add();
  food.add(static_cast<float>(inventory.count(Item::berry) + 5 * inventory.count(Item::meat)));
  best_level.add(skills.level);
}

void count_animals(const Animal& animal, Count<&Census::animals> animals) {
  animals.add(animal.species != Species::wolf);
}

void add_observers(World& world) {
  world.on_add<Player>("welcome", [](World& here, const Change<Player>& change) {
    here.resource<Chronicle>().last_arrival = change.value.name;
  });
  world.on_add<Building>("count_building", [](World& here, const Change<Building>& /*change*/) {
    ++here.resource<Chronicle>().buildings;
  });
  world.on_remove<Fire>("leave_stones", [](World& here, const Change<Fire>& change) {
    here.spawn(here.get<Position>(change.entity), Dropped{{Item::stone, 1}});
  });
  world.on_event<Died>("record_death", [](World& here, const Died& died) {
    ++here.resource<Chronicle>().deaths[static_cast<std::size_t>(died.harm)];
  });
}

void add_inputs(App& app) {
  app.system("admit", Phase::pre_update).run<admit>();
  app.system("walk", Phase::pre_update).run<walk>();
  app.system("gather", Phase::pre_update).run<gather>();
  app.system("start_crafting", Phase::pre_update).after("gather").run<start_crafting>();
  app.system("use_items", Phase::pre_update).after("start_crafting").run<use_items>();
  app.system("construct", Phase::pre_update).after("use_items").run<construct>();
  app.system("strike", Phase::pre_update).run<strike>();
  app.system("take_damage", Phase::pre_update).run<take_damage>();
  app.system("learn", Phase::pre_update).run<learn>();
}

void add_nature(App& app) {
  app.system("pass_time", Phase::fixed_update).run<pass_time>();
  app.system("regrow", Phase::fixed_update).each_chunk<regrow>();
  app.system("cool_down", Phase::fixed_update).each_chunk<cool_down>();
  app.system("grow_crops", Phase::fixed_update).each<grow_crops>();
  app.system("burn", Phase::fixed_update).each<burn>();
  app.system("weather_buildings", Phase::fixed_update).every(1s).each<weather_buildings>();
  app.system("rot", Phase::fixed_update).each<rot>();
  app.system("steer", Phase::fixed_update).before("advance").each<steer>();
  app.system("advance", Phase::fixed_update).without<Sleeping>().each<advance>();

  app.system("wander").each<wander>();
  app.system("flee").after("wander").without<Predator>().every_ticks(10).each<flee>();
  app.system("choose_prey").with<Predator>().without<Hunts>().every(2s).each<choose_prey>();
  app.system("hunt").after("flee").with<Hunts>().each<hunt>();
  app.system("breed").every(5s).run<breed>();
}

void add_survival(App& app) {
  app.system("drain_needs").each<drain_needs>();
  app.system("rest").after("drain_needs").each<rest>();
  app.system("feel_air").every_ticks(30).each<feel_air>();
  app.system("exchange_heat").after("feel_air").each<exchange_heat>();
  app.system("suffer").every(1s).each<suffer>();
  app.system("sicken").each<sicken>();
  app.system("heal").without<Poisoned>().each<heal>();
  app.system("pick_up").with<Player>().every_ticks(10).each<pick_up>();
  app.system("finish_crafting").after("pick_up").each<finish_crafting>();
  app.system("wear_out").every(1s).each<wear_out>();

  app.system("apply_equipment", Phase::post_update).changed<Equipment>().each<apply_equipment>();
  app.system("die", Phase::post_update).changed<Health>().each<die>();
  app.system("count_survivors", Phase::late_update).each<count_survivors>();
  app.system("count_animals", Phase::late_update).each<count_animals>();
}

void build(App& app) {
  const auto animals = app.setting<std::uint32_t>("animals", 200);
  app.define<Survivor, Creature>();
  app.system("raise_island", Phase::startup).run([animals](World& world) {
    raise_island(world, animals);
  });
  add_observers(app.world());
  add_inputs(app);
  add_nature(app);
  add_survival(app);
}

}  // namespace
}  // namespace survival

ORRERY_PLUGIN("survival", survival::build, "1");
