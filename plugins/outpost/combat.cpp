#include <algorithm>

#include "outpost.hpp"

namespace outpost {

struct Shoot {};
ORRERY_EVENT(Shoot);

struct Respawn {};
ORRERY_EVENT(Respawn);

namespace {

/// Returns whether the blow was fatal.
bool wound(World& world, Entity victim, int damage) {
  Health health = world.get<Health>(victim);
  health.current = std::max(0, health.current - damage);
  world.set(victim, health);
  return health.current == 0;
}

void hurt_monster(World& world, Entity monster, int damage, Entity attacker) {
  if (!wound(world, monster, damage)) return;
  const int points = world.get<Health>(monster).max / 5;
  world.despawn(monster);
  // A turret can outlast its builder.
  if (!world.alive(attacker)) return;
  give(world, attacker, {"crystal"});
  world.modify<Score>(attacker, [&](Score& score) { score.points += points; });
}

/// Hits every monster in the half circle ahead.
void attack(Transaction& tx, const Attack& input, NearbyMonsters monsters) {
  const Entity fighter = actor(tx);
  spend(tx, &Allowance::swings);
  const Vec2 at = tx.get<Destination>(fighter).at;
  const Vec2 ahead = normalized(input.direction);
  if (ahead == Vec2{}) tx.refuse("aim somewhere");  // Or it would hit all round.
  tx.emit(Struck{fighter, at, at + ahead});

  std::vector<Entity> victims;
  monsters.each_within(at, sword_reach, [&](const Neighbor<Vec2>& monster) {
    if (dot(monster.position - at, ahead) > -0.3F) victims.push_back(monster.entity);
  });
  const int damage = 10 + best_bonus(tx, fighter, &Item::damage);
  for (const Entity victim : victims) hurt_monster(tx, victim, damage, fighter);
}

void shoot(Transaction& tx, const Shoot& /*event*/, NearbyMonsters monsters) {
  const Vec2 at = tx.get<Position>(tx.sender()).at;
  const auto target = monsters.nearest(at, 7);
  if (!target) return;
  tx.emit(Struck{tx.sender(), at, target->position});
  hurt_monster(tx, target->entity, 10, tx.get<Turret>(tx.sender()).builder);
}

void respawn(Transaction& tx, const Respawn& /*event*/) {
  tx.remove<Dead>(tx.sender());
  tx.set(tx.sender(), Health{});
  send_home(tx, tx.sender());
}

void heal(Health& health) { health.current = std::min(health.max, health.current + 1); }

}  // namespace

void spawn_turret(World& world, Cell cell, Entity builder) {
  const Entity turret = world.spawn(Turret{number_of(cell), builder}, Position{center_of(cell)});
  world.every(800ms, Shoot{}, turret);
}

void hurt_character(World& world, Entity character, int damage) {
  if (!wound(world, character, damage)) return;
  world.set(character, Dead{});
  // Half of each stack is lost, rounded down, so a single tool is safe.
  world.modify<Bag>(character, [](Bag& bag) {
    for (auto& [item, count] : bag.items) count -= count / 2;
  });
  world.after(5s, Respawn{}, character);
}

void add_combat(App& app) {
  app.unique_index<&Turret::cell_number>();
  app.on<Attack>(attack);
  app.on<Shoot>(shoot);
  app.on<Respawn>(respawn);
  app.system("heal").with<Name>().without<Dead, Offline>().every(1s).each<heal>();
}

}  // namespace outpost
